#pragma once

#include "kernels/cpu/backend.hpp"
#include "solver/placement.hpp"
#include "solver/workspace.hpp"

namespace qrcuda {

// Solves level after level, and stops after the first that has failures, which it returns.
std::vector<Failure> solve_levels(Workspace& work, const Schedule& schedule, cpu::CpuBackend& cpu,
                                  Placement& placement, Report& report);

}  // namespace qrcuda
