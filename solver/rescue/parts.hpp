#pragma once

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

// A block falls into parts when some entries of its Jacobian are disregarded.

// Scattered starts serve a smaller block.
inline constexpr Index least_parted_size = 50;

// The block's pattern, with those entries that `keeps(row, entry)`.
Incidence pattern_of(const Block& block, FunctionRef<bool(Index, Index)> keeps);

// Solves one block of an order of such a pattern, in the workspace's values. Where it finds no
// root, they stay as they are.
bool solve_part(Block& block, const Schedule& order, Index part, double effort);

}  // namespace qrcuda::rescue
