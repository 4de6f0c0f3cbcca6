#pragma once

#include "core/system/state.hpp"
#include "kernels/cpu/backend.hpp"

namespace qrcuda {

// Returns the equations that an over-specified system can best do without, near its present values;
// of equally good ones, the last. Ascending, and empty if no choice would leave a square system.
// The Jacobian is taken `offset` scales away from the values, where no slope is 0 by chance.
std::vector<Index> redundant_equations(const System& system, const State& state,
                                       cpu::CpuBackend& cpu, double offset);

}  // namespace qrcuda
