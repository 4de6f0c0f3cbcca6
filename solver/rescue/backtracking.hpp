#pragma once

#include "solver/rescue/rescuer.hpp"

namespace qrcuda::rescue {

// Gives solved blocks other roots, for the sake of what depends on them.
class Backtracker {
 public:
  // Solves the levels from this one on, from the workspace's values, and says whether the result
  // will do.
  using Retry = FunctionRef<bool(Index level)>;

  Backtracker(Workspace& work, const Schedule& schedule, Rescuer& rescuer);

  // The blocks that these rows depend on, nearest first, other than their own.
  std::vector<Index> blocks_behind(std::span<const Index> rows, Index own = -1) const;
  // Returns the block whose other root `retry` has accepted; otherwise all values are as they were.
  std::optional<Index> try_other_roots(std::span<const Index> blocks, Retry retry);
  // A singular block leaves something open, which a later one may settle if they are solved as one.
  bool try_together(std::vector<Index> blocks, Retry retry);
  // The workspace's root and others, each with all values. The workspace is left as it was.
  std::vector<Vector> list_roots(size_t most, Retry retry);

 private:
  Index level_of(Index block) const;
  bool solve_dependents(Index block, const Vector& reached, Retry retry);

  Workspace& work_;
  const Schedule& schedule_;
  Rescuer& rescuer_;
  std::vector<Index> block_of_;  // By variable, or -1.
};

}  // namespace qrcuda::rescue
