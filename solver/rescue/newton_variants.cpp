#include <algorithm>

#include "solver/rescue/methods.hpp"

namespace qrcuda::rescue {
namespace {

constexpr int most_iterations = 200;

}  // namespace

bool affine_invariant_newton(Block& block, Vector& x) {
  constexpr double shortest = 1e-8;
  Vector step, residual, next_step;
  double length = 0.01;
  for (int iteration = 0; iteration < most_iterations && block.may_go_on(); ++iteration) {
    const Fit fit = block.linearize(x);
    if (!fit.defined || block.is_close(fit)) return fit.defined;
    if (!block.solve(block.residual, step)) return false;
    const double size = block.step_norm(step);
    for (length = std::min(1.0, 4 * length);; length /= 2) {
      if (length < shortest) return false;
      Vector trial = block.moved(x, step, length);
      if (!block.evaluate(trial, residual)) continue;
      block.solve_again(residual, next_step);
      if (!(block.step_norm(next_step) <= (1 - length / 100) * size)) continue;
      x = std::move(trial);
      break;
    }
  }
  return false;
}

bool undamped_newton(Block& block, Vector& x, StepLimits limits) {
  Vector step, residual;
  for (int iteration = 0; iteration < most_iterations && block.may_go_on(); ++iteration) {
    const Fit fit = block.linearize(x);
    if (!fit.defined || block.is_close(fit)) return fit.defined;
    if (!block.solve(block.residual, step)) return false;
    for (Index j = 0; j < block.free_size(); ++j) {
      const double limit = limits.scales * block.scales.variable[j];
      step[j] = std::clamp(step[j], -limit, limit);
      if (limits.way_to_bound == 1) continue;
      step[j] = std::clamp(step[j], limits.way_to_bound * (block.box.lower[j] - x[j]),
                           limits.way_to_bound * (block.box.upper[j] - x[j]));
    }
    Vector trial = block.moved(x, step, 1);
    for (int halvings = 1; !block.evaluate(trial, residual); ++halvings) {
      if (halvings > 30) return false;
      trial = block.moved(x, step, step_length(halvings));
    }
    if (trial == x) return false;
    x = std::move(trial);
  }
  return false;
}

}  // namespace qrcuda::rescue
