#pragma once

#include "kernels/cuda/compile/kernels.hpp"

// The benchmarks' part on the device; see DeviceBackend. The context must be current.
namespace qrcuda::gpu {

PassTimes time_pass(const Batch& batch, const Kernels& kernels, Launch launch,
                    std::span<const double> points, PassOutputs& outputs, int turns);

CopyRates time_copies();

}  // namespace qrcuda::gpu
