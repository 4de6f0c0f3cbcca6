#pragma once

#include <map>

#include "solver/blocks/single_equations.hpp"
#include "solver/job.hpp"
#include "solver/rescue/rescuer.hpp"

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
  std::map<Index, rescue::Review> reviews;  // By block.
  std::vector<std::vector<double>> roots;   // If several were asked for.
  std::vector<BlockRun> runs;               // By block, under Options::lists_blocks.
};

// Equations that are not solved, but have to hold too: inequalities, and redundant equalities.
using FindViolated = FunctionRef<std::vector<Index>()>;

// Solves level after level, and stops after the first that has failures. Of several roots it takes
// one that violates nothing, if it can.
Outcome solve_levels(Workspace& work, const Schedule& schedule, LevelPlans& plans,
                     cpu::CpuBackend& cpu, Placement& placement, FindViolated find_violated,
                     Report& report);

}  // namespace qrcuda
