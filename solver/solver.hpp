#pragma once

#include "core/system/names.hpp"
#include "kernels/cpu/backend.hpp"
#include "solver/blocks/levels.hpp"
#include "solver/continuation/again.hpp"

namespace qrcuda {

// Solves one system any number of times, keeping its compiled forms and, while the same variables
// are fixed, its blocks, orderings and pivots.
class Solver {
 public:
  // Both must outlive the solver.
  Solver(const System& system, const Names& names)
      : system_(system), names_(names), cpu_(system, 1), placement_(system) {}

  // Leaves the solution in `state`, or on a failure the last point. If the free variables stand at
  // an earlier solution, the root is the one on the path from there. Throws gpu::Error only if the
  // options demand a GPU and there is none to use.
  Report solve(State& state, const Options& options, const Monitor& monitor = {});
  // From the values alone, for a square system. It neither uses nor leaves a memory of solutions.
  continuation::Found search(State& state, const Options& options, const Monitor& monitor,
                             std::span<const Index> redundant = {});
  // What the last solve found, if it converged, or else an earlier one.
  const continuation::Solution& last_solution() const { return solutions_.front(); }

  cpu::CpuBackend& cpu() { return cpu_; }

 private:
  Report solve_holding(State& state, std::span<const Index> spare, const Options& options,
                       const Monitor& monitor);
  Report solve_without(State& state, std::span<const Index> redundant, const Options& options,
                       const Monitor& monitor);
  Report solve_square(State& state, const Options& options, const Monitor& monitor,
                      std::span<const Index> redundant = {});

  const System& system_;
  const Names& names_;
  cpu::CpuBackend cpu_;
  Placement placement_;
  std::shared_ptr<const Analysis> analysis_;
  continuation::Solutions solutions_;
  LevelPlans plans_;
  std::pair<Stepping, Index> planned_for_;  // With the least block for the GPU.
};

}  // namespace qrcuda
