#pragma once

#include "core/support/function_ref.hpp"
#include "kernels/stepper.hpp"
#include "solver/newton/convergence.hpp"
#include "solver/newton/workspace.hpp"

namespace qrcuda {

// So many iterations without headway are a stall or a cycle. A limit below this cuts Newton's
// method short, and does not show that it has failed.
inline constexpr int stall_iterations = 30;

struct NewtonRules {
  // A step has to beat the worst of so many recent norms. With 0, any point in the domain will do.
  int memory;
  int most_iterations;
  bool ends_stalls = false;
};

struct NewtonResult {
  std::vector<Proposal> proposals;  // By block.
  std::vector<int> steps;           // By block.
  int iterations = 0;
};

// The one Newton driver, on all blocks of a batch at once. Each has its own step length and ending.
// `after_iteration` returns the stepper to go on with, which may be another one at the same point,
// or null if no effort is left.
NewtonResult run_newton(Stepper& stepper, Workspace& work, NewtonRules rules,
                        FunctionRef<Stepper*()> after_iteration);

}  // namespace qrcuda
