#pragma once

#include "codegen/program.hpp"
#include "kernels/scenarios/tile_layout.hpp"
#include "system/batch.hpp"

namespace qrcuda::cpu {

// Rows often call a function with the same argument, as a tray's enthalpy, entropy and volume all
// take powers of its reduced temperature. Where groups run in their order, the first to make such
// a call leaves its value in a cell, and later ones read it there.
struct SharedCalls {
  struct Work {
    // Its last constant slots are the values that it takes, and its last outputs those it gives.
    // What it no longer needs is still in it. A callback has no code.
    codegen::Program program;
    // Their cells, column by column as a group's tables are; -1 for a value that nobody wants.
    std::vector<Index> taken, given;
  };

  std::vector<Work> groups;
  Index cell_count = 0;
};

// The programs of some of a batch's groups.
SharedCalls share_calls(const System& system, std::span<const Group* const> groups,
                        scenarios::Need need);

}  // namespace qrcuda::cpu
