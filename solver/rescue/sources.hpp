#pragma once

#include <optional>

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

// A balance reads "in - out + source = 0", and its source, such as a rate of reaction or transfer,
// usually starts at 0. Without the sources a large unit falls apart: its feeds flow through
// unchanged, and the properties follow point by point. That is how engineers initialise one.

std::vector<Source> find_sources(Block& block, const Vector& start);

// Solves all rows but those that give the sources. Nothing if the block does not fall apart, or if
// a part has no root.
std::optional<Vector> solve_without_sources(Block& block, const Vector& start);

}  // namespace qrcuda::rescue
