#pragma once

#include "kernels/cpu/backend.hpp"
#include "solver/placement.hpp"
#include "solver/workspace.hpp"

namespace qrcuda {

struct Outcome {
  std::vector<Failure> failures;
  // Blocks that Newton alone did not solve, and what did.
  std::vector<std::pair<Index, std::string>> rescues;
};

// Solves level after level, and stops after the first that has failures.
Outcome solve_levels(Workspace& work, const Schedule& schedule, cpu::CpuBackend& cpu,
                     Placement& placement, Report& report);

}  // namespace qrcuda
