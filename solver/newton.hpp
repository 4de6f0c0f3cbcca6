#pragma once

#include <functional>

#include "kernels/stepper.hpp"
#include "solver/workspace.hpp"

namespace qrcuda {

struct NewtonResult {
  std::vector<Status> statuses;  // By block.
  Index rank_deficient = 0;      // Blocks that converged with a singular Jacobian.
  int iterations = 0;
};

// Newton's method with Armijo backtracking on all blocks of a batch at once. Each has its own step
// length and status. `between_iterations` may move the stepper to another evaluator, and
// returns whether there is effort left to go on.
NewtonResult run_newton(Stepper& stepper, Workspace& work,
                        const std::function<bool()>& between_iterations);

}  // namespace qrcuda
