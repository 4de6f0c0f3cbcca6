#pragma once

#include <memory>

#include "codegen/program.hpp"
#include "core/support/function_ref.hpp"
#include "core/system/structure/batch.hpp"

namespace qrcuda::cpu {

// Rows often call a function with the same argument, as a tray's enthalpy, entropy and volume all
// take powers of its reduced temperature. Where groups run in their order, the first to make such
// a call leaves its value in a cell, and later ones read it there. Where a group's own rows repeat
// a call, as the two ends of a line in a network do, a prelude makes it once for them.
struct SharedCalls {
  struct Work {
    const Group* group;
    // Its last constant slots are the values that it takes, and its last outputs those it gives.
    // What it no longer needs is still in it. A callback has no code.
    codegen::Program program;
    // Their cells, column by column as a group's tables are; -1 for a value that nobody wants.
    std::vector<Index> taken, given;
    // Not null for a prelude, which has some of a group's instances and gives nothing else.
    std::unique_ptr<Group> prelude;
  };

  std::vector<Work> groups;
  Index cell_count = 0;
};

// For some of a batch's groups.
SharedCalls share_calls(const System& system, std::span<const Group* const> groups,
                        FunctionRef<codegen::Program(const Group&)> program_of);

}  // namespace qrcuda::cpu
