#include "kernels/linear/factorization.hpp"

#include <algorithm>

#include "core/support/simd.hpp"

namespace qrcuda::linear {
namespace {

// Below this size, loading the BLAS takes longer than KLU does.
constexpr Index least_for_lapack = 150;

}  // namespace

double largest_magnitude(std::span<const double> values) {
  return simd::vectorised([values] {
    double largest = 0, sum = 0;
#pragma omp simd reduction(max : largest) reduction(+ : sum)
    for (size_t k = 0; k < values.size(); ++k) {  // NOLINT(modernize-loop-convert)
      largest = simd::greater(largest, std::fabs(values[k]));
      sum += std::fabs(values[k]);
    }
    return std::isnan(sum) ? sum : largest;
  });
}

bool is_dense(const Matrix& matrix) {
  // Sparse factors of so many entries fill in, and sparse arithmetic is ten times slower.
  constexpr double least_density = 0.1;
  const Index core = core_size(matrix);
  // In a tail that is mostly its own entries, such as a recurrence, the core is just as sparse.
  const auto in_core = std::ranges::count_if(matrix.columns, [&](Index j) { return j < core; });
  return core >= least_for_lapack && double(in_core) >= least_density * core * core;
}

Index core_size(const Matrix& matrix) {
  Index size = matrix.row_count();
  const auto ends_on_diagonal = [&](Index i) {
    return !matrix.columns_of(i).empty() && std::ranges::max(matrix.columns_of(i)) == i;
  };
  while (size > 1 && ends_on_diagonal(size - 1)) --size;
  return size;
}

int permutation_sign(std::span<const Index> order) {
  std::vector<bool> is_seen(order.size());
  int sign = 1;
  for (size_t first = 0; first < order.size(); ++first) {
    if (is_seen[first]) continue;
    for (size_t k = order[first]; k != first; k = order[k], sign = -sign) is_seen[k] = true;
  }
  return sign;
}

std::unique_ptr<Factorization> make_lu(const Matrix& matrix) {
  if (matrix.column_count <= largest_dense) return make_dense_lu(matrix);
  if (is_dense(matrix)) return make_lapack_lu(matrix);
  return is_narrow_band(matrix) ? make_band_lu(matrix) : make_sparse_lu(matrix);
}

}  // namespace qrcuda::linear
