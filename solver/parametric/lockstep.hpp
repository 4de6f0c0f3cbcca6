#pragma once

#include "kernels/scenarios/engine.hpp"
#include "solver/options.hpp"
#include "solver/parametric/anchor.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::parametric {

enum class Ending : std::uint8_t { Open, Near, Solved, PoorPivots, Hard };

// One step along a sheet of roots: from an anchor to other inputs.
struct Step {
  static constexpr int no_row = -1;

  const Anchor* from;
  const double* inputs;
  int row = no_row;              // Of the scenarios. Without one, it is a stop on the way to a row.
  const double* bend = nullptr;  // Of the predictor.

  Ending ending = Ending::Open;
  double prediction_error = 0;     // In tolerances.
  std::shared_ptr<Anchor> anchor;  // Where it ended, if that is asked for.
};

// Newton's method on an engine's scenarios, which stand at the predictions for these steps. One
// ends as hard unless it contracts from the first correction on, the determinant keeps its anchor's
// sign, and the probe confirms its root.
void run_in_lockstep(scenarios::Engine& engine, const scenarios::Plan& plan, std::span<Step> steps,
                     const Options& options, FunctionRef<bool()> should_stop);

// Whether the last solve with the replayed pivots can be trusted for a scenario.
bool has_small_backward_error(scenarios::Engine& engine, int scenario);

}  // namespace qrcuda::parametric
