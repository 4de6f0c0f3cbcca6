#pragma once

#include <nanobind/nanobind.h>

#include "core/support/function_ref.hpp"
#include "hosts/python/native/mailbox.hpp"
#include "solver/monitor.hpp"

namespace qrcuda::python {

// Brief work is over before a signal would be looked for.
enum class Duration { Brief, Long };
Duration duration_of(double seconds);

// Runs `work` without the GIL, and passes on what it throws. The calling thread runs Python's
// signal handlers meanwhile: if one raises, the monitor says to stop, and that exception follows.
// It hands long work to another thread, so as never to be caught waiting at a barrier; brief work
// takes less time than that handing over.
// The calling thread also answers the mailbox, which brief work must not use.
void run_interruptibly(FunctionRef<void(const Monitor&)> work, Mailbox& mailbox,
                       Duration expected = Duration::Long);

}  // namespace qrcuda::python
