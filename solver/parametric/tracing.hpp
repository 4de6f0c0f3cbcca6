#pragma once

#include "solver/parametric/study.hpp"
#include "solver/solver.hpp"

namespace qrcuda::parametric {

// The values of one input between which a curve is traced.
struct Range {
  double from, to;
  int least_points;  // That a straight curve gets.
};

// Solves at the start of the range, and follows that root round its folds until the request's one
// input leaves the range, or the curve ends. Throws InputError if the system is not square.
Tracing trace(const System& system, const Names& names, Solver& solver, Request request,
              Range range);

}  // namespace qrcuda::parametric
