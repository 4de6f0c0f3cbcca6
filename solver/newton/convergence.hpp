#pragma once

#include <utility>

#include "kernels/errors.hpp"
#include "solver/options.hpp"
#include "solver/report.hpp"

namespace qrcuda {

// What a search hands to the verdict, along with its point.
struct Proposal {
  Status failure = Status::Stalled;  // Unless it is a root.
  double error_ratio = infinity;     // Of its last probe.
  bool may_have_left_basin =
      false;                 // Its first step was very long, and Newton took a while to recover.
  bool is_near = false;      // Whether it is worth a closer look.
  bool is_singular = false;  // Its last Jacobian.
  int sign = 0;              // Of the last Jacobian's determinant; 0 if it is not known.

  // The verdict in the usual case; see Judge.
  bool is_confirmed() const { return error_ratio <= 1; }
};

// Watches one block's corrections.
class Contraction {
 public:
  bool holds_after(const Errors& errors, const Options& options) {
    return has_contracted(errors.correction, std::exchange(last_, errors.correction),
                          options.step_tolerance);
  }

 private:
  double last_ = infinity;
};

// Tells a search when to put its point to the verdict. It sees each iterate of one block.
class StoppingRule {
 public:
  enum class Advice {
    GoOn,
    Probe,  // And go on if that does not confirm it.
    Stop,   // The residuals are small, but doubles will not show more.
  };

  // `norm` is any squared norm of the residuals.
  Advice advise(const Errors& errors, double norm, bool is_regular, const Options& options);

  // Whether a regular block takes no further step, whatever its norm and its weighted residuals.
  static bool meets_tolerances(const Errors& errors, const Options& options);
  // Whether a search that ends with these errors is worth a closer look.
  static bool is_near(const Errors& errors, const Options& options) {
    return errors.residual <= 100 * options.tolerance;
  }

 private:
  double unsettled_ = infinity;
  double norm_ = infinity;
  int probes_ = 0;
  int small_steps_ = 0;  // In a row, with small residuals.
};

}  // namespace qrcuda
