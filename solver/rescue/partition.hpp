#pragma once

#include <optional>

#include "core/system/structure/batch.hpp"

namespace qrcuda::rescue {

// A block's variables and rows, shared out among square units. Neighbours have close numbers.
struct Partition {
  Index count = 0;
  std::vector<Index> of_variable, of_row;
};

// The widest rows of a flowsheet are its balances, and without them the rest falls apart: into a
// tray's outlet, say, and the inlets that it feeds. Nothing for a pattern of another kind.
std::optional<Partition> find_units(const Batch& batch, Index free_size);

}  // namespace qrcuda::rescue
