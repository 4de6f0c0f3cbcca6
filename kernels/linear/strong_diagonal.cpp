#include "kernels/linear/strong_diagonal.hpp"

#include "core/system/state.hpp"
#include "core/system/structure/matching.hpp"

namespace qrcuda::linear {

// Greedy, in rounds that lower the bar. The columns have size 1, so a row whose entry is near 1
// dominates that column.
std::vector<Index> strong_diagonal(const Matrix& matrix, std::vector<Index> given) {
  const Index size = matrix.row_count();
  Matching matching = std::move(given);
  matching.resize(size, -1);
  Flags taken(size, 0);
  for (const Index j : matching) {
    if (j >= 0) taken[j] = 1;
  }
  for (const double bar : {0.99, 0.3, 0.01, 0.0}) {
    for (Index row = 0; row < size; ++row) {
      if (matching[row] >= 0) continue;
      double best = bar;
      for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
        if (taken[matrix.columns[k]] != 0 || std::fabs(matrix.values[k]) <= best) continue;
        best = std::fabs(matrix.values[k]);
        matching[row] = matrix.columns[k];
      }
      if (matching[row] >= 0) taken[matching[row]] = 1;
    }
  }
  complete(matching, matrix.row_start, matrix.columns, size);
  return matching;
}

}  // namespace qrcuda::linear
