#pragma once

#include <nanobind/nanobind.h>

#include "solver/monitor.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::python {

// Runs `work` without the GIL, and passes on what it throws. The calling thread only waits and runs
// Python's signal handlers: if one raises, the monitor says to stop, and that exception follows.
void run_interruptibly(FunctionRef<void(const Monitor&)> work);

// For the callbacks of such work.
template <class Action>
auto with_gil(const Action& action) {
  const nanobind::gil_scoped_acquire gil;
  return action();
}

}  // namespace qrcuda::python
