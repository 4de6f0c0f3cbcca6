#include "solver/newton/scalar_newton.hpp"

#include "kernels/probe_rules.hpp"

namespace qrcuda {

void ScalarNewton::advance(double residual, double size, double slope, const Options& options) {
  constexpr int most_dampings = 16;
  if (stage_ == Stage::Probing) return end_probe(residual, options);
  if (std::fabs(residual) < std::fabs(residual_) * (1 - 1e-4 * step_length(halvings_)) &&
      std::isfinite(slope)) {
    return accept(residual, size, slope, options);
  }
  const bool gives_up = std::isinf(residual_) || proposal_.is_near || options.must_contract ||
                        ++halvings_ > most_dampings;
  trial_ = stepped();
  if (gives_up || trial_ == best_) stage_ = Stage::Done;
}

void ScalarNewton::accept(double residual, double size, double slope, const Options& options) {
  best_ = trial_;
  residual_ = residual;
  size_ = size;
  halvings_ = 0;
  step_ = residual == 0 ? 0 : -residual / slope;
  Errors errors;
  errors.add_row(residual, size, std::fabs(slope) * variable_scale(best_, limits_.nominal),
                 limits_.row_nominal);
  errors.add_variable(best_, step_, limits_.nominal);
  proposal_ = {.is_near = StoppingRule::is_near(errors, options),
               .sign = int(slope > 0) - int(slope < 0)};
  if (options.must_contract && !contraction_.holds_after(errors, options)) {
    stage_ = Stage::Done;
    return;
  }
  switch (stopping_.advise(errors, residual * residual, slope != 0, options)) {
    case StoppingRule::Advice::Stop: stage_ = Stage::Done; return;
    case StoppingRule::Advice::GoOn: return take_step(options);
    case StoppingRule::Advice::Probe: return aim_probe(slope, options);
  }
}

void ScalarNewton::aim_probe(double slope, const Options& options) {
  const double level = rounding_level(options.tolerance);
  target_ = probe_target(0, residual_, size_, level);
  const double shift = target_ / slope, push = probe_push(best_, step_, shift, limits_.nominal);
  if (is_far_push(push, shift) && relative_error(residual_, size_) > level)
    return take_step(options);
  stage_ = Stage::Probing;
  trial_ = probe_place(stepped(), shift, push);
  target_ += slope * push;
  activity_ = std::fabs(slope) * probe_move(step_, shift, push, best_, limits_.nominal);
}

void ScalarNewton::end_probe(double found, const Options& options) {
  proposal_.error_ratio = probe_ratio(found - target_, activity_, std::fabs(residual_), size_,
                                      rounding_level(options.tolerance));
  if (!proposal_.is_confirmed()) return take_step(options);
  // Within rounding, a correction is no gain on a formula's exact answer.
  if (std::fabs(residual_) > std::numeric_limits<double>::epsilon() * size_) best_ = stepped();
  stage_ = Stage::Done;
}

void ScalarNewton::take_step(const Options& options) {
  trial_ = stepped();
  const bool ends =
      !std::isfinite(step_) || trial_ == best_ || iterations_++ >= options.max_iterations;
  stage_ = ends ? Stage::Done : Stage::Searching;
}

}  // namespace qrcuda
