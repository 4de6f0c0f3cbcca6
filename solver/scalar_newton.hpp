#pragma once

#include "kernels/step_rules.hpp"
#include "solver/convergence.hpp"

namespace qrcuda {

// Damped Newton on one equation. The caller evaluates, so that many can share a SIMD tile.
class ScalarNewton {
 public:
  struct Limits {
    double lower, upper, nominal, row_nominal;
  };

  ScalarNewton() = default;
  ScalarNewton(double start, const Limits& limits) : limits_(limits), best_(start), trial_(start) {}

  bool is_running() const { return running_; }
  // Where to evaluate next.
  double trial() const { return trial_; }
  void advance(double residual, double size, double slope, const Options& options);

  bool has_converged() const { return converged_; }
  bool was_ever_defined() const { return error_ < infinity; }
  double best() const { return best_; }

 private:
  void accept(double residual, double size, double slope, const Options& options);
  void propose();
  void stop();

  Limits limits_{};
  double best_ = 0, trial_ = 0, step_ = 0;
  double error_ = infinity;  // The residual's magnitude at the best point.
  int halvings_ = 0, iterations_ = 0;
  bool running_ = true, converged_ = false;
  ConvergenceTest test_;
};

}  // namespace qrcuda
