#pragma once

#include "core/support/function_ref.hpp"
#include "kernels/linearization.hpp"
#include "solver/blocks/single_equations.hpp"

namespace qrcuda::rescue {

using Vector = std::vector<double>;

// Of a least-squares step, in residual passes.
inline constexpr double qr_cost = 60;

// The roots that deflation keeps away from, by the batch's numbers.
struct Avoided {
  std::vector<Vector> roots;
  // Or these variables at 0, where they are factors of these rows.
  std::vector<Index> factors;
  Flags rows;
};

// A source term of a balance, by the row that gives its value and its Jacobian entry there.
struct Source {
  Index row, entry;
};

// One block on the CPU, and the effort that has been spent on it. Its points are a batch's.
class Block {
 public:
  Block(Batch packed, Workspace& work, cpu::CpuBackend& cpu, Judge& judge);

  // Some of its rows and unknowns, by the System's numbers.
  Block part(std::span<const Index> rows, std::span<const Index> unknowns);

  Index size() const { return batch.size(); }
  // The variables that are not assigned intermediates come first.
  Index free_size() const { return free_size_; }

  // Assigns the point's intermediates. The residuals are not finite outside the domain.
  std::span<const double> evaluate(Vector& x);
  // At the evaluator's point, or at another.
  Fit linearize();
  Fit linearize(const Vector& x);

  // With the last linearization: the step that would remove its residuals, or others, from new
  // factors or from the last ones.
  Direction newton_direction(const Fit& fit);
  Vector solve(std::span<const double> residuals);
  Vector solve_again(std::span<const double> residuals);

  Vector moved(Vector x, const Vector& step, double length) const;
  // Whether two points are too far apart to be the same root.
  bool differ(const Vector& a, const Vector& b) const;
  // Squared, in the scales of the last linearization.
  double step_norm(const Vector& step) const;

  // For what works on the workspace's values: `change` finds `x` there, and leaves it its result.
  void change_in_workspace(Vector& x, FunctionRef<void()> change);

  // A root is left refined in `x`.
  Verdict judge(Vector& x, const Proposal& proposal);

  // Effort is counted in work rather than seconds, so that a result does not depend on the machine.
  void allow(double effort) { allowed_ = spent_ + effort; }
  void spend(double passes) { spent_ += passes * pass_cost_; }
  void pay_for(const Block& part) { spent_ += part.spent_; }
  double effort_left() const { return allowed_ - spent_; }
  double spent() const { return spent_; }
  bool may_go_on() const { return spent_ < allowed_ && !work_.stop_reason(); }

  Workspace& work() const { return work_; }
  SingleEquations singles(const Schedule& order) const {
    return {work_, order, cpu_.tapes(), judge_};
  }

  const Batch batch;
  const Box box;
  Linearization linear;
  Avoided avoided;
  std::vector<Source> sources;

 private:
  void spend_on_factors(qrcuda::linear::Quality quality);

  Workspace& work_;
  cpu::CpuBackend& cpu_;
  Judge& judge_;
  std::optional<BatchPacker> packer_;
  Index free_size_;
  double pass_cost_ = 0, spent_ = 0, allowed_ = 0;
};

}  // namespace qrcuda::rescue
