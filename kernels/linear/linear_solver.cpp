#include "kernels/linear/linear_solver.hpp"

#include <algorithm>

#include "core/support/stop_scope.hpp"
#include "kernels/linear/acceleration.hpp"
#include "kernels/linear/row_partition.hpp"

namespace qrcuda::linear {

LinearSolver::LinearSolver(Matrix pattern, Method method)
    : method_(method), matrix_(std::move(pattern)), may_iterate_(method == Method::Auto) {
  const size_t size = matrix_.row_count();
  matrix_.values.resize(matrix_.columns.size());
  for (auto* vector : {&column_scale_, &right_side_, &solution_, &remainder_}) {
    vector->resize(size);
  }
}

Quality LinearSolver::solve(const Problem& problem, std::span<double> solution) {
  threads_ = problem.threads;
  if (problem.allowed_remainder > 0 && may_iterate_ && !skips_lu_ && solves_iteratively(problem)) {
    unscale(solution);
    return quality_ = Quality::Exact;
  }
  if (is_to_stop()) return quality_ = give_up();
  if (problem.barely_changed && solves_as_before(problem)) {
    unscale(solution);
    return quality_;
  }
  choose_scales(problem);
  scale_values(problem.values);
  scale_right_side(problem.right_side);
  quality_ = factor_and_solve(problem);
  if (quality_ != Quality::Singular) unscale(solution);
  return quality_;
}

// With the last scales, and with the last factors or else their pivots.
bool LinearSolver::solves_as_before(const Problem& problem) {
  if (quality_ != Quality::Exact || current_ == nullptr) return false;
  const bool tries_old_factors = current_->is_costly() && !minds(problem.traces);
  scale_values(problem.values);
  scale_right_side(problem.right_side);
  has_old_factors_ = tries_old_factors && solves_with_old_factors();
  if (has_old_factors_) return true;
  if (current_ != lu_.get() || skips_lu_ || tries_old_factors) return false;
  const bool is_solved = lu_->can_weigh_pivots() ? solves_with_old_pivots(problem.traces)
                                                 : lu_->factor() && solves_with(*lu_);
  lu_count_ += is_solved ? 1 : 0;
  return is_solved;
}

void LinearSolver::solve_again(std::span<const double> right_side, std::span<double> solution) {
  scale_right_side(right_side);
  if (current_ == nullptr) {
    // If it stalls, the caller finds that the solution is none.
    if (!krylov_ || !iterates_to(rough_reduction)) std::ranges::fill(solution_, not_a_number);
  } else if (!has_old_factors_) {
    current_->solve(right_side_, solution_);
  } else if (!solves_with_old_factors()) {
    // They served a right side that did not show how the matrix has changed.
    has_old_factors_ = false;
    ++(current_ == lu_.get() ? lu_count_ : qr_count_);
    if (!(current_->refactor() || current_->factor()) || !solves_with(*current_))
      std::ranges::fill(solution_, not_a_number);
  }
  unscale(solution);
}

void LinearSolver::count_factorizations(std::map<std::string, long>& counts) const {
  if (lu_count_ > 0) counts[std::string(lu_->name())] += lu_count_;
  if (qr_count_ > 0) counts[std::string(qr_->name())] += qr_count_;
  if (krylov_count_ > 0) counts["multigrid"] += krylov_count_;
  if (stall_count_ > 0) counts["multigrid, which stalled"] += stall_count_;
}

void LinearSolver::forget_counts() {
  lu_count_ = qr_count_ = krylov_count_ = stall_count_ = 0;
  may_iterate_ = may_iterate_ || has_iterated_;
}

// Multigrid needs the variables in their own units, in which neighbours are alike.
bool LinearSolver::solves_iteratively(const Problem& problem) {
  if (!krylov_ && (matrix_.row_count() < Krylov::least_rows || is_dense(matrix_)))
    return may_iterate_ = false;
  current_ = nullptr;
  row_scale_.assign(problem.row_scale.begin(), problem.row_scale.end());
  std::ranges::fill(column_scale_, 1);
  scale_values(problem.values);
  scale_right_side(problem.right_side);
  if (!krylov_) krylov_ = Krylov::make(matrix_, row_scale_);
  if (!krylov_) return may_iterate_ = false;
  if (!iterates_to(problem.allowed_remainder)) return false;
  ++krylov_count_;
  return has_iterated_ = true;
}

// The iteration's own account of its remainder drifts, so the true one decides.
bool LinearSolver::iterates_to(double reduction) {
  if (krylov_->solve(right_side_, solution_, reduction, threads_) &&
      update_remainder() <= 2 * reduction * largest_magnitude(right_side_)) {
    return true;
  }
  if (stop_is_requested()) return false;
  krylov_.reset();
  ++stall_count_;
  return may_iterate_ = false;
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
  RowPartition(matrix_.row_count(), threads_).each_row([&](Index row) {
    for (Index k = matrix_.row_start[row]; k < matrix_.row_start[row + 1]; ++k) {
      matrix_.values[k] = values[k] * row_scale_[row] * column_scale_[matrix_.columns[k]];
    }
  });
}

void LinearSolver::scale_right_side(std::span<const double> right_side) {
  std::ranges::transform(right_side, row_scale_, right_side_.begin(), std::multiplies<>());
}

void LinearSolver::unscale(std::span<double> solution) const {
  std::ranges::transform(solution_, column_scale_, solution.begin(), std::multiplies<>());
}

Quality LinearSolver::give_up() {
  current_ = nullptr;
  return Quality::Singular;
}

Quality LinearSolver::factor_and_solve(const Problem& problem) {
  has_old_factors_ = false;
  if (method_ != Method::Qr && !skips_lu_) {
    if (!lu_) lu_ = make_lu(matrix_);
    current_ = lu_.get();
    ++lu_count_;
    if (solves_by_lu(problem)) return Quality::Exact;
    if (is_to_stop()) return give_up();
    if (method_ == Method::Lu) return Quality::Singular;
  }
  if (!qr_) qr_ = method_ == Method::Qr ? make_sparse_qr(matrix_) : make_damped_qr(matrix_, 1e-7);
  current_ = qr_.get();
  ++qr_count_;
  if (qr_->factor() && method_ == Method::Qr && solves_with(*qr_)) return Quality::Exact;
  qr_->solve(right_side_, solution_);
  return Quality::LeastSquares;
}

// Then only fresh factors will do: old ones are as far off in a trace's rows as the trace has
// moved.
bool LinearSolver::minds(const Traces& traces) const {
  return lu_ && lu_->can_weigh_pivots() && traces.are_present();
}

bool LinearSolver::solves_with_old_pivots(const Traces& traces) {
  return lu_->refactor() && solves_with(*lu_) && (!minds(traces) || keeps_digits_of(traces));
}

bool LinearSolver::solves_by_lu(const Problem& problem) {
  if (solves_with_old_pivots(problem.traces)) return true;
  if (is_to_stop()) return false;
  if (minds(problem.traces) && weighs_pivots(problem) && solves_with(*lu_)) return true;
  return !is_to_stop() && lu_->factor() && solves_with(*lu_);
}

bool LinearSolver::weighs_pivots(const Problem& problem) {
  const std::vector<double> weights = problem.traces.pivot_weights();
  for (size_t k = 0; k < matrix_.values.size(); ++k)
    matrix_.values[k] *= weights[matrix_.columns[k]];
  const bool has_pivots = lu_->choose_pivots();
  scale_values(problem.values);
  return has_pivots && lu_->refactor();
}

// Asking takes longer than a small factorization does.
bool LinearSolver::is_to_stop() const {
  return matrix_.row_count() >= Krylov::least_rows && stop_is_requested();
}

// The backward error row by row (Oettli and Prager), less what is lost in a row's own rounding.
bool LinearSolver::keeps_digits_of(const Traces& traces) {
  std::vector<double>& slack = correction_;
  slack.resize(solution_.size());
  for (size_t j = 0; j < slack.size(); ++j) {
    slack[j] = poor_backward_error * std::fabs(solution_[j]) +
               1e-15 * std::fabs(traces.point[j]) / column_scale_[j];
  }
  for (Index row = 0; row < matrix_.row_count(); ++row) {
    double allowed = least_size * row_scale_[row];
    for (Index k = matrix_.row_start[row]; k < matrix_.row_start[row + 1]; ++k)
      allowed += std::fabs(matrix_.values[k]) * slack[matrix_.columns[k]];
    if (std::fabs(remainder_[row]) > allowed) return false;
  }
  return true;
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
  const double start = largest_magnitude(right_side_);
  Acceleration acceleration(right_side_);
  current_->solve(right_side_, solution_);
  for (double previous = start;; correct()) {
    const double error = update_remainder();
    if (error <= fine_reduction * start) return true;
    if (!(error <= 0.1 * previous)) return false;
    previous = error;
    acceleration.improve(solution_, remainder_);
  }
}

double LinearSolver::update_remainder() {
  RowPartition(matrix_.row_count(), threads_).each_row([&](Index row) {
    double remainder = right_side_[row];
    for (Index k = matrix_.row_start[row]; k < matrix_.row_start[row + 1]; ++k) {
      remainder -= matrix_.values[k] * solution_[matrix_.columns[k]];
    }
    remainder_[row] = remainder;
  });
  return largest_magnitude(remainder_);
}

void LinearSolver::correct() {
  correction_.resize(solution_.size());
  current_->solve(remainder_, correction_);
  std::ranges::transform(solution_, correction_, solution_.begin(), std::plus<>());
}

}  // namespace qrcuda::linear
