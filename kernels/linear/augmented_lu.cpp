#include "kernels/linear/augmented_lu.hpp"

#include "system/buckets.hpp"

namespace qrcuda::linear {

AugmentedLu::AugmentedLu(const Matrix& matrix, Index damped_columns)
    : matrix_(matrix), damped_columns_(damped_columns), augmented_{2 * matrix.row_count(), {0}} {
  const Index size = matrix.row_count();
  const Transpose by_column = transpose(matrix.row_start, matrix.columns, size);
  const auto add = [&](Index column, Index source) {
    augmented_.columns.push_back(column);
    source_.push_back(source);
  };
  for (Index row = 0; row < 2 * size; ++row) {
    add(row, -1);
    if (row < size) {
      for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k)
        add(size + matrix.columns[k], k);
    } else {
      for (Index k = by_column.column_start[row - size]; k < by_column.column_start[row - size + 1];
           ++k)
        add(by_column.rows[k], by_column.source[k]);
    }
    augmented_.row_start.push_back(static_cast<Index>(source_.size()));
  }
  augmented_.values.resize(source_.size());
}

std::vector<double> AugmentedLu::solve(std::span<const double> right_side, double damping) {
  const Index size = matrix_.row_count();
  for (size_t k = 0; k < source_.size(); ++k)
    augmented_.values[k] = source_[k] < 0 ? 0 : matrix_.values[source_[k]];
  for (Index row = 0; row < size + damped_columns_; ++row)
    augmented_.values[augmented_.row_start[row]] = row < size ? damping : -damping;
  if (!solver_) solver_.emplace(augmented_.row_start, augmented_.columns, 0, Method::Lu);
  std::vector<double> padded(right_side.begin(), right_side.end()), both(2 * size),
      weights(2 * size);
  padded.resize(both.size(), 0);
  for (Index row = 0; row < 2 * size; ++row) {
    weights[row] = 1 / largest_magnitude(std::span(augmented_.values)
                                             .subspan(augmented_.row_start[row],
                                                      augmented_.columns_of(row).size()));
  }
  if (solver_->solve({augmented_.values, padded, weights}, both) != Quality::Exact) return {};
  return {both.begin() + size, both.end()};
}

}  // namespace qrcuda::linear
