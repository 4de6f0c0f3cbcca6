#include "kernels/linear/linear_solver.hpp"

#include <algorithm>

namespace qrcuda::linear {
namespace {

// NaN wins.
double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  double sum = 0;
  for (const double value : values) {
    largest = std::max(largest, std::fabs(value));
    sum += value;
  }
  return std::isnan(sum) ? sum : largest;
}

}  // namespace

LinearSolver::LinearSolver(std::span<const Index> row_start, std::span<const Index> columns,
                           Index first, Method method)
    : method_(method), matrix_(diagonal_block(row_start, columns, first)) {
  const size_t size = row_start.size() - 1;
  matrix_.values.resize(matrix_.columns.size());
  for (auto* vector : {&column_scale_, &right_side_, &solution_, &remainder_, &correction_}) {
    vector->resize(size);
  }
}

Quality LinearSolver::solve(const Problem& problem, std::span<double> solution) {
  if (problem.barely_changed && quality_ == Quality::Exact && current_->is_costly()) {
    scale_values(problem.values);
    scale_right_side(problem.right_side);
    if ((has_old_factors_ = solves_with_old_factors())) {
      unscale(solution);
      return quality_;
    }
  }
  choose_scales(problem);
  scale_values(problem.values);
  scale_right_side(problem.right_side);
  quality_ = factor_and_solve();
  if (quality_ != Quality::Singular) unscale(solution);
  return quality_;
}

void LinearSolver::solve_again(std::span<const double> right_side, std::span<double> solution) {
  scale_right_side(right_side);
  has_old_factors_ ? void(solves_with_old_factors()) : current_->solve(right_side_, solution_);
  unscale(solution);
}

void LinearSolver::count_factorizations(std::map<std::string, long>& counts) const {
  if (lu_count_ > 0) counts[std::string(lu_->name())] += lu_count_;
  if (qr_count_ > 0) counts[std::string(qr_->name())] += qr_count_;
}

// Columns are brought to size 1, so that a variable's units cannot make it look dependent.
void LinearSolver::choose_scales(const Problem& problem) {
  row_scale_.assign(problem.row_scale.begin(), problem.row_scale.end());
  std::ranges::fill(column_scale_, 0);
  for (Index row = 0; row < matrix_.row_count(); ++row) {
    for (Index k = matrix_.row_start[row]; k < matrix_.row_start[row + 1]; ++k) {
      double& largest = column_scale_[matrix_.columns[k]];
      largest = std::max(largest, std::fabs(problem.values[k]) * row_scale_[row]);
    }
  }
  for (double& scale : column_scale_) scale = std::isnormal(scale) ? 1 / scale : 1;
}

void LinearSolver::scale_values(std::span<const double> values) {
  for (Index row = 0; row < matrix_.row_count(); ++row) {
    for (Index k = matrix_.row_start[row]; k < matrix_.row_start[row + 1]; ++k) {
      matrix_.values[k] = values[k] * row_scale_[row] * column_scale_[matrix_.columns[k]];
    }
  }
}

void LinearSolver::scale_right_side(std::span<const double> right_side) {
  std::ranges::transform(right_side, row_scale_, right_side_.begin(), std::multiplies<>());
}

void LinearSolver::unscale(std::span<double> solution) const {
  std::ranges::transform(solution_, column_scale_, solution.begin(), std::multiplies<>());
}

Quality LinearSolver::factor_and_solve() {
  has_old_factors_ = false;
  if (method_ != Method::Qr && !skips_lu_) {
    if (!lu_) {
      lu_ =
          matrix_.column_count <= largest_dense ? make_dense_lu(matrix_) : make_sparse_lu(matrix_);
    }
    current_ = lu_.get();
    ++lu_count_;
    if (lu_->refactor() && solves_with(*lu_)) return Quality::Exact;
    if (lu_->factor() && solves_with(*lu_)) return Quality::Exact;
    if (method_ == Method::Lu) return Quality::Singular;
  }
  if (!qr_) qr_ = method_ == Method::Qr ? make_sparse_qr(matrix_) : make_damped_qr(matrix_, 1e-7);
  current_ = qr_.get();
  ++qr_count_;
  if (qr_->factor() && method_ == Method::Qr && solves_with(*qr_)) return Quality::Exact;
  qr_->solve(right_side_, solution_);
  return Quality::LeastSquares;
}

bool LinearSolver::solves_with(Factorization& factors) {
  factors.solve(right_side_, solution_);
  for (int refinements = 0;; ++refinements) {
    const double scale = largest_magnitude(solution_) + largest_magnitude(right_side_);
    const double error = update_remainder();
    if (!std::isfinite(scale)) return false;
    if (error <= good_backward_error * scale) return true;
    if (refinements == 2) return error <= poor_backward_error * scale;
    correct();
  }
}

// Refinement against the new matrix, for as long as it gains a digit each time.
bool LinearSolver::solves_with_old_factors() {
  constexpr double wanted_reduction = 1e-6;
  const double start = largest_magnitude(right_side_);
  current_->solve(right_side_, solution_);
  for (double previous = start;; correct()) {
    const double error = update_remainder();
    if (error <= wanted_reduction * start) return true;
    if (!(error <= 0.1 * previous)) return false;
    previous = error;
  }
}

double LinearSolver::update_remainder() {
  for (Index row = 0; row < matrix_.row_count(); ++row) {
    double remainder = right_side_[row];
    for (Index k = matrix_.row_start[row]; k < matrix_.row_start[row + 1]; ++k) {
      remainder -= matrix_.values[k] * solution_[matrix_.columns[k]];
    }
    remainder_[row] = remainder;
  }
  return largest_magnitude(remainder_);
}

void LinearSolver::correct() {
  current_->solve(remainder_, correction_);
  std::ranges::transform(solution_, correction_, solution_.begin(), std::plus<>());
}

}  // namespace qrcuda::linear
