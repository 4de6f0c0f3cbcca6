#include "solver/newton/convergence.hpp"

#include <utility>

#include "kernels/probe_rules.hpp"

namespace qrcuda {

namespace {

bool is_at_rounding(const Errors& errors, const Options& options) {
  return errors.strict <= rounding_level(options.tolerance);
}

}  // namespace

bool StoppingRule::meets_tolerances(const Errors& errors, const Options& options) {
  return is_at_rounding(errors, options) ||
         (errors.strict <= options.tolerance && errors.correction <= options.step_tolerance);
}

StoppingRule::Advice StoppingRule::advise(const Errors& errors, double norm, bool is_regular,
                                          const Options& options) {
  constexpr int most_probes = 3;
  constexpr int most_small_steps = 12;
  constexpr double noisy_correction = 1e-3;
  const bool is_gaining = errors.unsettled < 0.95 * std::exchange(unsettled_, errors.unsettled);
  const bool is_falling = norm < 0.25 * std::exchange(norm_, norm);
  if (meets_tolerances(errors, options)) {
    if (is_regular && probes_++ < most_probes) return Advice::Probe;
    if (is_at_rounding(errors, options) || is_regular) return Advice::Stop;
  }
  small_steps_ = errors.residual <= options.tolerance ? small_steps_ + 1 : 0;
  const bool is_stuck = errors.correction <= noisy_correction && !is_gaining && !is_falling;
  return small_steps_ > (is_stuck ? 0 : most_small_steps) ? Advice::Stop : Advice::GoOn;
}

}  // namespace qrcuda
