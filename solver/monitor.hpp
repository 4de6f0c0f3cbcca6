#pragma once

#include <functional>

#include "core/system/operator.hpp"

namespace qrcuda {

struct Progress {
  Index equations_solved = 0;
  Index equations = 0;
  int iteration = 0;    // Of the batch at hand; 0 between batches.
  double residual = 0;  // Its worst, relative to the equation's size.
  bool on_gpu = false;
  const double* values = nullptr;  // By variable, if the monitor wants them; only for this call.
};

// How a host watches and stops a solve.
struct Monitor {
  // Called from several threads at once.
  std::function<bool()> should_stop;
  // Called often, from any thread but from one at a time.
  std::function<void(const Progress&)> on_progress;
  bool wants_values = false;
};

}  // namespace qrcuda
