#pragma once

#include <qrcuda.h>

#include "kernels/hardware.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::plugin {

// Shows `receive` the same in the C interface's terms.
void show_hardware(const Hardware& hardware, FunctionRef<void(const qrcuda_hardware*)> receive);

Hardware read_hardware(const qrcuda_hardware* record);

}  // namespace qrcuda::plugin
