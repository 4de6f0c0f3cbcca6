#pragma once

#include "solver/options.hpp"

// One set of comparisons of sweeps with single solves, for every back end.
namespace qrcuda::test {

// Results and sensitivities, on a model with intermediates, long sums and blocks that no input
// reaches.
void check_sweep_against_single_solves(const Options& options);

// Scenarios that need other pivots, have no root, or violate an inequality, among ordinary ones.
void check_sweep_with_hard_scenarios(const Options& options);

}  // namespace qrcuda::test
