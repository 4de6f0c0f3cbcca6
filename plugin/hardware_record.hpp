#pragma once

#include <qrcuda.h>

#include "core/support/function_ref.hpp"
#include "kernels/hardware.hpp"

namespace qrcuda::plugin {

// Shows `receive` the same in the C interface's terms.
void show_hardware(const Hardware& hardware, FunctionRef<void(const qrcuda_hardware*)> receive);

Hardware read_hardware(const qrcuda_hardware* record);

}  // namespace qrcuda::plugin
