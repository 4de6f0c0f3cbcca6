#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/system/structure/schedule.hpp"

namespace qrcuda {

// The rows of a batch that share a form. Tables go column by column (`slot * count + instance`),
// so that neighbouring lanes or threads load neighbouring entries.
struct Group {
  Index form = 0;
  // Whether the rows define intermediates that evaluation computes, rather than reads.
  bool assigns = false;
  // A group may read what groups of earlier stages assign.
  Index stage = 0;
  std::vector<Index> rows;  // Ascending.
  std::vector<Index> variables;
  std::vector<double> constants;
  std::vector<Index> entries;  // Where each derivative goes in the Jacobian; -1 if not wanted.
  Flags unknown_slots;         // The slots that are an unknown in some instance.

  Index count() const { return static_cast<Index>(rows.size()); }
};

// Independent blocks, packed to be solved together. All indices are local: the point holds the
// unknowns, block after block, and then the known values that the rows read.
//
// An intermediate that shares its block with its definition is assigned afresh at every point. Its
// row has residual 0 but stays in the Jacobian, where elimination carries out the chain rule.
struct Batch {
  const System* system = nullptr;
  std::vector<Index> rows, variables;  // The System's numbers for the local ones.
  std::vector<Index> block_start;
  std::vector<Index> block_of;  // By row, and so by unknown.
  Flags assigned;               // By row; such a row and its intermediate have the same number.
  std::vector<Index> row_start, columns;  // The Jacobian's pattern, in compressed rows.
  // So many of the first known values have columns in the Jacobian too.
  Index input_count = 0;
  std::vector<Group> groups;  // By stage.

  Index size() const { return static_cast<Index>(rows.size()); }
  // The rows that are not assigned. In each block they come first.
  Index free_size() const { return static_cast<Index>(std::ranges::count(assigned, 0)); }
  Index free_end(Index block) const {
    const auto flags = assigned.begin();
    return static_cast<Index>(
        std::lower_bound(flags + block_start[block], flags + block_start[block + 1], 1) - flags);
  }
  Index point_size() const { return static_cast<Index>(variables.size()); }
  Index entry_count() const { return static_cast<Index>(columns.size()); }
  Index block_count() const { return static_cast<Index>(block_start.size()) - 1; }
};

// Packs batches in time proportional to their own size, however large the system.
class BatchPacker {
 public:
  explicit BatchPacker(const System& system);
  Batch pack(const Schedule& schedule, std::span<const Index> blocks);
  // As many rows as unknowns, by the System's numbers, as one block.
  Batch pack(std::span<const Index> rows, std::span<const Index> unknowns,
             std::span<const Index> inputs = {});

 private:
  void add_block(Batch& batch, std::span<const Index> of_rows, std::span<const Index> unknowns);
  Batch finish(Batch batch);
  std::vector<Index> add_pattern(Batch& batch);
  void add_groups(Batch& batch, const std::vector<Index>& stages) const;
  void fill_tables(const Batch& batch, Group& group) const;

  const System& system_;

  std::vector<Index> local_;  // By the System's variable; -1 between batches.
};

}  // namespace qrcuda
