#pragma once

#include "kernels/errors.hpp"
#include "solver/options.hpp"

namespace qrcuda {

// Decides when one block has converged. Every method shows it each of its iterates.
class ConvergenceTest {
 public:
  enum class Verdict {
    GoOn,
    Converged,
    // The residual vanishes while the variables run off, as in x / (1 + x) = 1.
    Runaway,
  };

  // `norm` is any squared norm of the residuals.
  Verdict judge(const Errors& errors, double norm, const Options& options);

  // Whether the last iterate will do, if the method can go no further.
  bool is_acceptable() const { return acceptable_; }

 private:
  double unsettled_ = infinity;
  double norm_ = infinity;
  int runaway_steps_ = 0;
  bool acceptable_ = false;
};

}  // namespace qrcuda
