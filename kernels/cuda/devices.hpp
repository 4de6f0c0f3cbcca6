#pragma once

#include "kernels/gpu.hpp"

namespace qrcuda::gpu {

// What the driver says without a context: no free memory, and no test. Never empty.
std::vector<Device> list_devices();

// Compiles and runs a small kernel, and fills in the free memory or the fault.
void self_test(Device& device);

}  // namespace qrcuda::gpu
