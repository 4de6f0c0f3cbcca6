#pragma once

#include "solver/studies/problems.hpp"
#include "solver/studies/setting.hpp"

namespace qrcuda::studies {

// With more decisions, an optimiser that works in all the variables is the better tool.
inline constexpr Index most_decisions = 100;

// Finds a local optimum. Leaves it in the state, or else the last design that solved the equations.
Optimum optimize(const Setting& setting, State& state, const DesignProblem& problem);

}  // namespace qrcuda::studies
