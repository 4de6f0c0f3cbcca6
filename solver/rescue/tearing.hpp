#pragma once

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

enum class Tearing {
  Fewest,
  KeepGiven,  // Also tears what has a start and is in several equations.
};

// A start at which most of the block's equations hold. A few variables are torn, which means that
// they keep their values, and the others are solved for one at a time. Those in the most equations
// are torn first: temperatures and flows, whose starts are usually meant, and not the properties
// that follow from them.
Vector torn_start(Block& block, Vector x, Tearing tearing);

}  // namespace qrcuda::rescue
