#pragma once

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

// Solves a block unit by unit, as a sequential-modular simulator does: each with the streams from
// its neighbours as they are. Such passes converge slowly, but from far away.
class Units {
 public:
  Units(Block& block, Vector start);

  // Through all units and back, from where the last pass ended. Nothing if the block has no units.
  std::optional<Vector> pass();

 private:
  bool solve(std::span<const Index> parts);

  Block& block_;
  Vector x_;
  Schedule order_;
  std::vector<std::vector<Index>> parts_;  // By unit.
};

}  // namespace qrcuda::rescue
