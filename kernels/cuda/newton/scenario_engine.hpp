#pragma once

#include "kernels/cuda/compile/kernels.hpp"
#include "kernels/scenarios/engine.hpp"

namespace qrcuda::gpu {

// See DeviceBackend. The context must be current.
std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                        int most_scenarios, size_t memory_share,
                                                        const Context& context,
                                                        const Kernels& kernels);

}  // namespace qrcuda::gpu
