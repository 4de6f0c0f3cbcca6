#pragma once

#include "solver/newton/convergence.hpp"

namespace qrcuda {

// Damped Newton on one equation, by the rules of the driver and its probe. The caller evaluates, so
// that many can share a SIMD tile.
class ScalarNewton {
 public:
  struct Limits {
    double lower, upper, nominal, row_nominal;
  };

  ScalarNewton() = default;
  ScalarNewton(double start, const Limits& limits) : limits_(limits), best_(start), trial_(start) {}

  bool is_running() const { return stage_ != Stage::Done; }
  // Where to evaluate next.
  double trial() const { return trial_; }
  void advance(double residual, double size, double slope, const Options& options);

  double best() const { return best_; }

  const Proposal& proposal() const { return proposal_; }

 private:
  enum class Stage { Searching, Probing, Done };

  void accept(double residual, double size, double slope, const Options& options);
  void aim_probe(double slope, const Options& options);
  void end_probe(double found, const Options& options);
  void take_step(const Options& options);
  double stepped() const {
    return bounded_step(best_, step_length(halvings_) * step_, limits_.lower, limits_.upper);
  }

  Limits limits_{};
  double best_ = 0, trial_ = 0;
  double residual_ = infinity, size_ = 0, step_ = 0, target_ = 0;  // At the best point.
  double activity_ = 0;
  int halvings_ = 0, iterations_ = 0;
  Stage stage_ = Stage::Searching;
  StoppingRule stopping_;
  Contraction contraction_;
  Proposal proposal_{Status::EvaluationError};
};

}  // namespace qrcuda
