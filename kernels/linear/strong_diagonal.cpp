#include "kernels/linear/strong_diagonal.hpp"

#include <btf.h>

#include <algorithm>
#include <numeric>

namespace qrcuda::linear {

// BTF gives each row the first free column in its list, so the lists are sorted by magnitude.
std::vector<Index> strong_diagonal(const Matrix& matrix) {
  const Index size = matrix.row_count();
  std::vector<Index> columns(matrix.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  for (Index row = 0; row < size; ++row) {
    std::sort(columns.begin() + matrix.row_start[row], columns.begin() + matrix.row_start[row + 1],
              [&](Index a, Index b) {
                return std::fabs(matrix.values[a]) > std::fabs(matrix.values[b]);
              });
  }
  for (Index& entry : columns) entry = matrix.columns[entry];

  std::vector<Index> row_of(size);
  std::vector<Index> scratch(5 * size_t(size));
  double work = 0;
  const Index matched = btf_maxtrans(size, size, const_cast<Index*>(matrix.row_start.data()),
                                     columns.data(), 0, &work, row_of.data(), scratch.data());
  std::vector<Index> column_of(size);
  for (Index column = 0; column < size; ++column) {
    column_of[matched == size ? row_of[column] : column] = column;
  }
  return column_of;
}

}  // namespace qrcuda::linear
