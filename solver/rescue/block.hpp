#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/linear/linear_solver.hpp"
#include "kernels/scaling.hpp"
#include "solver/workspace.hpp"

namespace qrcuda::rescue {

using Vector = std::vector<double>;

// Of a QR factorization, in residual passes.
inline constexpr double qr_cost = 60;

// One block on the CPU, with what the rescue methods have in common. Its points are a batch's.
class Block {
 public:
  Block(Batch packed, Workspace& work, cpu::CpuBackend& cpu);

  Index size() const { return batch.size(); }
  // The variables that are not assigned intermediates come first.
  Index free_size() const { return free_size_; }

  // Both assign the point's intermediates. False or not `defined` outside the domain.
  bool evaluate(Vector& x, Vector& residuals);
  Fit linearize(Vector& x);
  // Whether Newton can be left to finish from a point with this fit.
  bool is_close(const Fit& fit) const { return fit.errors.residual <= work_.options.tolerance; }

  // With the last linearization: the step that would remove these residuals, from new factors or
  // from the last ones. False if there is none.
  bool solve(const Vector& residuals, Vector& step);
  void solve_again(const Vector& residuals, Vector& step);

  Vector moved(const Vector& x, const Vector& step, double length) const;
  // In the scales of the last linearization.
  double weighted_norm(const Vector& residuals) const;
  double step_norm(const Vector& step) const;

  // Of the last linearization: the rows whose response to their unknowns is lost in rounding.
  Index lost_rows() const;

  // Runs the ordinary Newton driver, which alone may call a block converged.
  bool finish(Vector& x, bool& is_rank_deficient);

  // Effort is counted in work rather than seconds, so that a result does not depend on the machine.
  void allow(double effort) { allowed_ = spent_ + effort; }
  void spend(double passes) { spent_ += passes * pass_cost_; }
  double spent() const { return spent_; }
  bool may_go_on() const { return spent_ < allowed_ && !work_.stop_reason(); }

  Workspace& work() const { return work_; }
  cpu::TapeCache& tapes() const { return cpu_.tapes(); }

  const Batch batch;
  const Box box;
  // Of the last linearization.
  Vector residual;
  Scales scales;

 private:
  Workspace& work_;
  cpu::CpuBackend& cpu_;
  Index free_size_;
  std::unique_ptr<RowKernels> kernels_;
  linear::LinearSolver solver_;
  Vector size_, jacobian_;
  const Flags active_{1};
  double pass_cost_ = 0, spent_ = 0, allowed_ = 0;
};

}  // namespace qrcuda::rescue
