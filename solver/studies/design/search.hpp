#pragma once

#include "solver/studies/design/first_root.hpp"
#include "solver/studies/design/reduced_space.hpp"

namespace qrcuda::studies {

struct SearchResult {
  enum class End { Optimal, Singular, Unbounded, Stalled, CutShort };

  End end = End::Singular;
  std::optional<Design> design;  // The last one. None if it is singular from the start.
  std::vector<Index> decisions;
  // At an optimum: by limit, and by row.
  Vector prices, multipliers;
  std::vector<Vector> other_starts;  // Roots, each some way off a binding limit.
  std::vector<Vector> tests;         // Roots nearby. It is no optimum if one of them leads lower.
  bool is_flat = false;              // Other designs nearby are as good.
  std::string obstacle;              // That a path met in the last round.
  int rounds = 0, evaluations = 0;
};

// From a root, to a design that meets the first- and second-order conditions for a local optimum.
SearchResult search(Program& program, const FirstRoot& root);

}  // namespace qrcuda::studies
