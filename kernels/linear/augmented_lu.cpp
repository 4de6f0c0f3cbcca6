#include "kernels/linear/augmented_lu.hpp"

#include "core/system/structure/buckets.hpp"

namespace qrcuda::linear {

AugmentedLu::AugmentedLu(const Matrix& matrix, Index damped_columns, bool is_heavily_damped)
    : matrix_(matrix),
      damped_columns_(damped_columns),
      augmented_{2 * matrix.row_count(), {0}},
      may_skip_pivoting_(is_heavily_damped) {
  const Index size = matrix.row_count();
  const Transpose by_column = transpose(matrix.row_start, matrix.columns, size);
  augmented_.columns.reserve(2 * (size + matrix.columns.size()));
  source_.reserve(augmented_.columns.capacity());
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
  std::vector<double> padded(right_side.begin(), right_side.end()), both(2 * size),
      weights(2 * size);
  padded.resize(both.size(), 0);
  for (Index row = 0; row < 2 * size; ++row) {
    weights[row] = 1 / largest_magnitude(std::span(augmented_.values)
                                             .subspan(augmented_.row_start[row],
                                                      augmented_.columns_of(row).size()));
  }
  const LinearSolver::Problem problem{augmented_.values, padded, weights};
  may_skip_pivoting_ = may_skip_pivoting_ && solves_without_pivoting(problem, both);
  if (!may_skip_pivoting_) {
    if (!solver_) solver_.emplace(augmented_.row_start, augmented_.columns, 0, Method::Lu);
    if (solver_->solve(problem, both) != Quality::Exact) return {};
  }
  return {both.begin() + size, both.end()};
}

// With every column damped the matrix is quasi-definite, so its LDL' exists in any order
// (Vanderbei). The undamped columns get a trace of damping, which refinement takes out again.
bool AugmentedLu::solves_without_pivoting(const LinearSolver::Problem& problem,
                                          std::span<double> solution) {
  constexpr double trace = 1e-12;
  constexpr int most_rounds = 5;
  const auto damp_others = [&](double damping) {
    for (Index row = matrix_.row_count() + damped_columns_; row < augmented_.row_count(); ++row)
      augmented_.values[augmented_.row_start[row]] = -damping;
  };
  if (!ldl_) ldl_ = make_sparse_ldl(augmented_);
  damp_others(trace * augmented_.values.front());
  const bool is_factored = ldl_->factor();
  damp_others(0);
  std::vector<double> remainder(problem.right_side.begin(), problem.right_side.end()),
      correction(solution.size());
  for (int round = 0; is_factored && round < most_rounds; ++round) {
    ldl_->solve(remainder, correction);
    std::ranges::transform(solution, correction, solution.begin(), std::plus<>());
    double error = 0;
    for (Index row = 0; row < augmented_.row_count(); ++row) {
      remainder[row] = problem.right_side[row] - augmented_.row_times(row, solution);
      error += problem.row_scale[row] * std::fabs(remainder[row]);
    }
    if (error <= poor_backward_error * largest_magnitude(solution)) return std::isfinite(error);
  }
  return false;
}

}  // namespace qrcuda::linear
