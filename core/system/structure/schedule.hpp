#pragma once

#include <span>
#include <vector>

#include "core/system/state.hpp"
#include "core/system/structure/matching.hpp"
#include "core/system/system.hpp"

namespace qrcuda {

// Which rows are to be solved, for which unknowns. Rows and unknowns are numbered locally here.
struct Incidence {
  std::vector<Index> rows;  // The included equalities that have unknowns, and their definitions.
  std::vector<Index> unknowns;  // The free variables and intermediates in any included row.
  std::vector<Index> row_start, entries;  // The unknowns of each row, compressed.
  std::vector<Index> constant_rows;       // Included equalities with nothing to solve for.
  Index equation_count = 0;               // Of the model's own, in `rows`.
  Index free_variable_count = 0;          // Of the model's own, in `unknowns`.

  Index row_count() const { return static_cast<Index>(rows.size()); }
  Index unknown_count() const { return static_cast<Index>(unknowns.size()); }
  std::span<const Index> entries_of(Index row) const {
    return {entries.data() + row_start[row], entries.data() + row_start[row + 1]};
  }
};

Incidence find_incidence(const System& system, const State& state);

inline Matching match(const Incidence& incidence) {
  return match(incidence.row_start, incidence.entries, incidence.unknown_count());
}

// The block-triangular order. A level's blocks use only what earlier levels have found.
struct Schedule {
  std::vector<Index> rows, variables;  // Matched pairs, block after block, by the System's numbers.
  std::vector<Index> block_start{0};   // Into those.
  std::vector<Index> level_start{0};   // Into the blocks.

  Index block_count() const { return static_cast<Index>(block_start.size()) - 1; }
  Index level_count() const { return static_cast<Index>(level_start.size()) - 1; }
  Index size_of(Index block) const { return block_start[block + 1] - block_start[block]; }
  std::span<const Index> rows_of(Index block) const {
    return {rows.data() + block_start[block], size_t(size_of(block))};
  }
  std::span<const Index> variables_of(Index block) const {
    return {variables.data() + block_start[block], size_t(size_of(block))};
  }
};

// The matching must cover every row and unknown.
Schedule make_schedule(const Incidence& incidence, std::span<const Index> matching);

// Rows and variables, by the System's numbers.
struct Part {
  std::vector<Index> rows, variables;
};

// The Dulmage-Mendelsohn parts: rows that outnumber their unknowns, and the reverse.
struct Imbalance {
  Part over_determined, under_determined;
};

Imbalance find_imbalance(const Incidence& incidence, std::span<const Index> matching);

// What some rows use, directly or not: the definitions of intermediates, in order, and the model's
// own variables.
Part part_behind(const System& system, std::vector<Index> rows);

}  // namespace qrcuda
