#pragma once

#include "solver/options.hpp"
#include "solver/report.hpp"
#include "tests/terms.hpp"

// One set of comparisons of sweeps with single solves, for every back end.
namespace qrcuda::test {

// A sweep in which all variables are outputs.
struct Swept {
  Swept(const Problem& problem, const Options& options, const std::vector<Index>& varied,
        const std::vector<double>& inputs, size_t chunk = 43, bool has_sensitivities = true);

  size_t width;
  std::vector<Status> statuses;
  std::vector<Route> routes;
  std::vector<double> outputs, sensitivities;
  std::int64_t solved_alone;
  scenarios::Work work;
  std::string notes;
};

// Results and sensitivities, on a model with intermediates, long sums and blocks that no input
// reaches.
void check_sweep_against_single_solves(const Options& options);

// With an input for every node of a mesh, and then along a line. Both take few factorizations.
void check_sweep_with_shared_factors(const Options& options);

// Valves that open and shut, and pumps that pass the knots of their tables, all within the tiles.
void check_sweep_with_valves(const Options& options);

// A flow that is 0 but for rounding, and that further rows pass on, stays within the tiles.
void check_sweep_of_balanced_bridge(const Options& options);

// Scenarios that need other pivots, have no root, or violate an inequality, among ordinary ones.
void check_sweep_with_hard_scenarios(const Options& options);

}  // namespace qrcuda::test
