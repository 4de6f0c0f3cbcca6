#pragma once

#include <map>

#include "solver/job.hpp"
#include "solver/single_equations.hpp"

namespace qrcuda {

// A level's blocks, sorted for solving.
struct LevelPlan {
  SingleEquations::List singles;
  std::optional<Job> small, large;
};

// By level. They hold for one analysis and one choice of options.
using LevelPlans = std::map<Index, LevelPlan>;

struct Outcome {
  std::vector<Failure> failures;
  // Blocks that Newton alone did not solve, and what did.
  std::vector<std::pair<Index, std::string>> rescues;
  std::vector<BlockRun> runs;  // By block, under Options::lists_blocks.
};

// Solves level after level, and stops after the first that has failures.
Outcome solve_levels(Workspace& work, const Schedule& schedule, LevelPlans& plans,
                     cpu::CpuBackend& cpu, Placement& placement, Report& report);

}  // namespace qrcuda
