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
};

// Fills in the table's functions for sweeps.
void add_sweeps(qrcuda_plugin& table);

}  // namespace qrcuda::plugin
