#pragma once

#include <nanobind/nanobind.h>

#include "solver/monitor.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::python {

// Brief work is over before a signal would be looked for.
enum class Duration { Brief, Long };
Duration duration_of(double seconds);

// Runs `work` without the GIL, and passes on what it throws. The calling thread runs Python's
// signal handlers meanwhile: if one raises, the monitor says to stop, and that exception follows.
// It hands long work to another thread, so as never to be caught waiting at a barrier; brief work
// takes less time than that handing over.
void run_interruptibly(FunctionRef<void(const Monitor&)> work, Duration expected = Duration::Long);

// While one lasts, this thread's scratch space belongs to a solve, so other work needs another
// thread.
class InCallback {
 public:
  InCallback() { ++depth; }
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback() { --depth; }

  static inline thread_local int depth = 0;
};

// For the callbacks of such work. It must not be brief, or Ctrl-C could be raised inside them.
template <class Action>
auto with_gil(const Action& action) {
  const InCallback callback;
  const nanobind::gil_scoped_acquire gil;
  return action();
}

}  // namespace qrcuda::python
