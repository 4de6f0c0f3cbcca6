#pragma once

#include "core/system/structure/batch.hpp"
#include "solver/blocks/analysis.hpp"

namespace qrcuda::continuation {

// The part of a square system that changes with some of its fixed variables.
struct Downstream {
  Downstream(const System& system, const Analysis& analysis, std::span<const Index> inputs);

  Batch batch;                // As one block, with derivatives for the inputs too.
  std::vector<Index> solved;  // The equations among its rows.
  std::vector<Index>
      checked;               // Equations that change but are not solved for, such as inequalities.
  Part behind_checked;       // Of the variables, only those that change.
  std::vector<Index> place;  // By variable: its place in the batch's point, or -1.
};

// A batch's point from values by variable: whole, or with 0 for the intermediates; and its unknowns
// and inputs back.
std::vector<double> point_of(const Batch& batch, std::span<const double> values);
std::vector<double> gather_point(const Batch& batch, std::span<const double> values);
void scatter_point(const Batch& batch, std::span<const double> point, std::span<double> values);

}  // namespace qrcuda::continuation
