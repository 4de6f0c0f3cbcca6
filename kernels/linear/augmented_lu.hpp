#pragma once

#include <optional>

#include "kernels/linear/linear_solver.hpp"

namespace qrcuda::linear {

// Damped least squares for a square matrix A that outlives it, by LU on [d I, A; A', -d I]. With
// real damping that is as accurate as QR, and several times quicker.
class AugmentedLu {
 public:
  // Only the first columns are damped. Under heavy damping it tries LDL' first, which is quicker
  // still.
  AugmentedLu(const Matrix& matrix, Index damped_columns, bool is_heavily_damped = false);

  // Minimises |A z - right_side|^2 + |damping z|^2, with A's present values. Empty if LU fails.
  std::vector<double> solve(std::span<const double> right_side, double damping);

 private:
  bool solves_without_pivoting(const LinearSolver::Problem& problem, std::span<double> solution);

  const Matrix& matrix_;
  Index damped_columns_;
  Matrix augmented_;
  std::vector<Index> source_;  // By its entry: that of A, or -1 on the diagonal.
  bool may_skip_pivoting_;
  std::unique_ptr<Factorization> ldl_;
  std::optional<LinearSolver> solver_;
};

}  // namespace qrcuda::linear
