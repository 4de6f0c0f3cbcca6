#include "solver/studies/dense.hpp"

#include <cmath>
#include <numeric>

namespace qrcuda::studies {

void Dense::add_row(std::span<const double> row) {
  values.insert(values.end(), row.begin(), row.end());
  ++rows;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double norm(std::span<const double> a) { return std::sqrt(dot(a, a)); }

void add_multiple(std::span<double> sum, double factor, std::span<const double> term) {
  for (size_t k = 0; k < term.size(); ++k) sum[k] += factor * term[k];
}

Vector scaled(double factor, std::span<const double> a) {
  Vector result(a.size(), 0);
  add_multiple(result, factor, a);
  return result;
}

Dense identity(size_t size) {
  Dense result(size, size);
  for (size_t k = 0; k < size; ++k) result(k, k) = 1;
  return result;
}

Dense transposed(const Dense& a) {
  Dense result(a.columns, a.rows);
  for (size_t i = 0; i < a.rows; ++i) {
    for (size_t j = 0; j < a.columns; ++j) result(j, i) = a(i, j);
  }
  return result;
}

Vector times(const Dense& a, std::span<const double> x) {
  Vector result(a.rows);
  for (size_t i = 0; i < a.rows; ++i) result[i] = dot(a[i], x);
  return result;
}

Vector combination(const Dense& a, std::span<const double> weights) {
  Vector result(a.columns, 0);
  for (size_t i = 0; i < a.rows; ++i) add_multiple(result, weights[i], a[i]);
  return result;
}

Dense times_transposed(const Dense& a, const Dense& b) {
  Dense result(a.rows, b.rows);
  for (size_t i = 0; i < a.rows; ++i) {
    for (size_t j = 0; j < b.rows; ++j) result(i, j) = dot(a[i], b[j]);
  }
  return result;
}

// Gram-Schmidt, twice.
bool extend_basis(Dense& basis, std::span<const double> row) {
  Vector rest(row.begin(), row.end());
  for (int pass = 0; pass < 2; ++pass)
    add_multiple(rest, -1, combination(basis, times(basis, rest)));
  const double length = norm(rest);
  if (!(length > 1e-12 * norm(row))) return false;
  basis.add_row(scaled(1 / length, rest));
  return true;
}

}  // namespace qrcuda::studies
