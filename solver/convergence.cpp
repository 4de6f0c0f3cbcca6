#include "solver/convergence.hpp"

namespace qrcuda {

ConvergenceTest::Verdict ConvergenceTest::judge(const Errors& errors, double norm,
                                                const Options& options) {
  // In an ill-conditioned block, rounding alone keeps the correction above the step tolerance.
  constexpr double rounding_residual = 1e-13;
  constexpr double noisy_correction = 1e-3;
  constexpr int most_runaway_steps = 12;

  const bool residual_is_small = errors.residual <= options.tolerance;
  const bool step_is_small = errors.correction <= options.step_tolerance;
  acceptable_ = residual_is_small && (step_is_small || (errors.residual <= rounding_residual &&
                                                        errors.correction <= noisy_correction));
  // Variables far below their nominals are refined for as long as that gains anything.
  const bool is_gaining = errors.unsettled < 0.95 * unsettled_ || norm < 0.25 * norm_;
  unsettled_ = errors.unsettled;
  norm_ = norm;
  if (acceptable_ && ((step_is_small && errors.unsettled == 0) || !is_gaining)) {
    return Verdict::Converged;
  }
  const bool is_running = residual_is_small && !step_is_small && errors.correction > 1e-2;
  runaway_steps_ = is_running ? runaway_steps_ + 1 : 0;
  return runaway_steps_ > most_runaway_steps ? Verdict::Runaway : Verdict::GoOn;
}

}  // namespace qrcuda
