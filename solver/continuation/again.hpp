#pragma once

#include <list>

#include "core/support/function_ref.hpp"
#include "core/system/names.hpp"
#include "kernels/cpu/backend.hpp"
#include "solver/blocks/analysis.hpp"
#include "solver/monitor.hpp"
#include "solver/options.hpp"

// Solving again: of several roots, the one on the path from the last solution.
namespace qrcuda::continuation {

// What a solve from a start comes to.
struct Found {
  Report report;
  std::shared_ptr<const Analysis> analysis;
  std::vector<std::int8_t> signs;  // As the Workspace has them.
};

struct Solution {
  std::vector<double> values;
  // Where the model stood before the first of the solves that have led here.
  std::shared_ptr<const std::vector<double>> own_start;
  Flags included;
  Route route;
  std::weak_ptr<const Analysis> analysis;
  std::vector<std::int8_t> signs;
  std::vector<double> failure;  // The point at which a later solve from here was left, if any.
  long uses = 0;                // As the origin of a path.
};

// The latest first. There are a few, as hosts undo solves.
using Solutions = std::list<Solution>;

struct Solving {
  const System& system;
  const Names& names;
  cpu::CpuBackend& cpu;
  const Options& options;
  const Monitor& monitor;
  FunctionRef<Found(State&, const Options&)> search;
};

// Follows the path from the solution at which the free variables stand, if there is one, and
// otherwise only searches. Adds the root to the solutions.
Report solve_again(const Solving& solving, Solutions& solutions, State& state);

// Whether a solve that began where a path arrived has only confirmed that root.
bool has_stayed(const Report& report, std::span<const double> arrival, std::span<const double> root,
                const State& state);

}  // namespace qrcuda::continuation
