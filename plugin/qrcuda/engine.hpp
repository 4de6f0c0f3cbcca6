#pragma once

#include "plugin/kit/table.hpp"
#include "solver/solver.hpp"
#include "solver/studies/problems.hpp"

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
  // And of `fit` and `optimize`.
  Fitting fitting;
  qrcuda_fit fit{};
  Optimum optimum;
  std::vector<qrcuda_binding> bindings;
  qrcuda_optimum optimum_record{};
};

// These fill in the table's functions for sweeps and curves, and for fits and optimisations.
void add_sweeps(qrcuda_plugin& table);
void add_studies(qrcuda_plugin& table);

// A host's numbers of variables, checked. These throw InputError.
std::vector<Index> variables_of(const int32_t* numbers, int32_t count, const System& system);
void require_inputs(std::span<const Index> inputs, const State& state, const Names& names);

}  // namespace qrcuda::plugin
