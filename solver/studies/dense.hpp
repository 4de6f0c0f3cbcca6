#pragma once

#include <span>
#include <vector>

// Small dense matrices, which have a column for each of a study's few decisions or parameters.
namespace qrcuda::studies {

using Vector = std::vector<double>;

struct Dense {
  Dense() = default;
  Dense(size_t row_count, size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns, 0) {}

  double& operator()(size_t i, size_t j) { return values[i * columns + j]; }
  double operator()(size_t i, size_t j) const { return values[i * columns + j]; }
  std::span<double> operator[](size_t i) { return {values.data() + i * columns, columns}; }
  std::span<const double> operator[](size_t i) const {
    return {values.data() + i * columns, columns};
  }
  void add_row(std::span<const double> row);

  size_t rows = 0, columns = 0;
  Vector values;  // Row by row.
};

double dot(std::span<const double> a, std::span<const double> b);
double norm(std::span<const double> a);
void add_multiple(std::span<double> sum, double factor, std::span<const double> term);
Vector scaled(double factor, std::span<const double> a);

Dense identity(size_t size);
Dense transposed(const Dense& a);
// Each row's product with x; and the sum of the rows, each times its weight.
Vector times(const Dense& a, std::span<const double> x);
Vector combination(const Dense& a, std::span<const double> weights);
// The products of a's rows with b's.
Dense times_transposed(const Dense& a, const Dense& b);

// Extends orthonormal rows by the part of `row` that they lack, unless that is only rounding.
bool extend_basis(Dense& basis, std::span<const double> row);

}  // namespace qrcuda::studies
