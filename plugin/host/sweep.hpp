#pragma once

#include "kernels/scenarios/work.hpp"
#include "plugin/host/solver.hpp"

namespace qrcuda::plugin {

struct SweepControls {
  Controls base;
  std::vector<Index> inputs, outputs;
  bool wants_sensitivities = false;
  bool is_chained = false;  // Each path begins at the last root, and not at the base case.
  int local_rank = 0, local_ranks = 1;
  std::int64_t scenario_count = 0;

  // For each scenario: its outputs, and then any sensitivities.
  size_t result_count() const {
    return outputs.size() * (1 + (wants_sensitivities ? inputs.size() : 0));
  }
};

// Solves scenarios of one open system. The solver must outlive it.
class Sweep {
 public:
  struct Status {
    int chunk = 1;
    bool is_on_gpu = false;
    std::int64_t solved_alone = 0;
    std::vector<std::string> notes;
    scenarios::Work work;
    bool lacks_base = false;  // So its paths will begin at the first scenario that has a root.
    bool is_chained = false;  // Each scenario's path begins at the one before.
  };

  virtual ~Sweep() = default;
  // The arrays go scenario by scenario. What is not solved has NaN for results.
  virtual void solve(std::span<const double> inputs, std::span<qrcuda::Status> statuses,
                     std::span<Route> routes, std::span<double> results) = 0;
  virtual Status status() = 0;
  // A solved point for another process's sweep; it may be empty.
  virtual std::span<const double> latest_start() = 0;
  virtual void add_start(std::span<const double> start) = 0;
};

// The plugin's own; or the next, if it has none or the scenarios are chained.
std::unique_ptr<Sweep> begin_sweep(Solver& solver, State state, SweepControls controls);

// Leaves the state with the root, and with the flags of the equations that it solves.
using SolveOne = std::function<Report(State&, const Controls&)>;
// Solves again for each scenario, which follows the same path; by default with the solver's own
// solve.
std::unique_ptr<Sweep> begin_single_solves(Solver& solver, State state, SweepControls controls,
                                           SolveOne solve = {});

}  // namespace qrcuda::plugin
