#pragma once

#include "kernels/stepper.hpp"
#include "solver/workspace.hpp"
#include "support/function_ref.hpp"

namespace qrcuda {

struct NewtonResult {
  std::vector<Status> statuses;  // By block.
  std::vector<int> steps;        // By block.
  Index rank_deficient = 0;      // Blocks that converged with a singular Jacobian.
  int iterations = 0;
};

// Newton's method with Armijo backtracking on all blocks of a batch at once. Each has its own step
// length and status. `after_iteration` returns the stepper to go on with, which may be another one
// at the same point, or null if no effort is left.
NewtonResult run_newton(Stepper& stepper, Workspace& work, FunctionRef<Stepper*()> after_iteration);

}  // namespace qrcuda
