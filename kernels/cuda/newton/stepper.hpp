#pragma once

#include "kernels/cuda/evaluate/evaluator.hpp"

namespace qrcuda::gpu {

// The Newton step on the device. Blocks that it does not factor there, the host solves from pinned
// buffers. The context must be current.
std::unique_ptr<Stepper> make_device_stepper(const Batch& batch, const Box& box,
                                             const Stepping& stepping,
                                             const DeviceEvaluator::Environment& environment);

}  // namespace qrcuda::gpu
