#pragma once

#include "kernels/scenarios/engine.hpp"
#include "solver/options.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::parametric {

enum class Ending : std::uint8_t { Open, Near, Solved, PoorPivots, Hard };

struct Corrections {
  std::vector<Ending> endings;
  double prediction_error = 0;  // The worst, in tolerances.
};

// Newton's method on the first `count` scenarios of an engine, which stand at their predictions.
// Each has its own step length and ending; one that is slow to converge, or that would need a
// closer look, ends as hard.
Corrections run_in_lockstep(scenarios::Engine& engine, int count, const Options& options,
                            FunctionRef<bool()> should_stop);

// Whether the last solve with the replayed pivots can be trusted for a scenario.
bool has_small_backward_error(scenarios::Engine& engine, int scenario);

}  // namespace qrcuda::parametric
