#include "solver/scalar_newton.hpp"

namespace qrcuda {

void ScalarNewton::advance(double residual, double size, double slope, const Options& options) {
  constexpr int most_dampings = 16;
  const bool is_lower = std::fabs(residual) < error_ * (1 - 1e-4 * step_length(halvings_));
  if (converged_) {  // This trial was the last correction.
    if (is_lower) best_ = trial_;
    running_ = false;
  } else if (is_lower && std::isfinite(slope)) {
    accept(residual, size, slope, options);
  } else if (!was_ever_defined() || test_.is_acceptable() || ++halvings_ > most_dampings) {
    stop();
  } else {
    propose();
  }
}

void ScalarNewton::accept(double residual, double size, double slope, const Options& options) {
  best_ = trial_;
  error_ = std::fabs(residual);
  halvings_ = 0;
  step_ = residual == 0 ? 0 : -residual / slope;
  Errors errors;
  errors.add_row(residual, size, std::fabs(slope) * variable_scale(best_, limits_.nominal),
                 limits_.row_nominal);
  errors.add_variable(best_, step_, limits_.nominal);
  const ConvergenceTest::Verdict verdict = test_.judge(errors, residual * residual, options);
  converged_ = verdict == ConvergenceTest::Verdict::Converged;
  if (verdict == ConvergenceTest::Verdict::Runaway || !std::isfinite(step_) ||
      (!converged_ && iterations_++ >= options.max_iterations)) {
    return stop();
  }
  propose();
}

void ScalarNewton::propose() {
  trial_ = bounded_step(best_, step_length(halvings_) * step_, limits_.lower, limits_.upper);
  if (trial_ == best_) stop();
}

void ScalarNewton::stop() {
  running_ = false;
  converged_ = converged_ || test_.is_acceptable();
}

}  // namespace qrcuda
