#pragma once

#include "plugin/kit/table.hpp"
#include "solver/solver.hpp"

namespace qrcuda::plugin {

struct SolverEngine : Engine {
  SolverEngine(const System& system, const Names& names) : solver(system, names) {}
  Report solve(State& state, const Options& options, const Monitor& monitor) override {
    return solver.solve(state, options, monitor);
  }

  cpu::CpuBackend& cpu() override { return solver.cpu(); }

  Solver solver;
  // What the last call of `follow` returned.
  Tracing tracing;
  std::vector<int32_t> statuses;
  qrcuda_curve curve{};
};

// Fills in the table's functions for sweeps and curves.
void add_sweeps(qrcuda_plugin& table);

}  // namespace qrcuda::plugin
