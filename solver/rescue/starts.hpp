#pragma once

#include <random>

#include "solver/rescue/block.hpp"

// Other points to start from.
namespace qrcuda::rescue {

// Off the bounds, where functions are often flat or undefined.
Vector pushed_inside(const Block& block, Vector x);

// Each variable moved at random by about `spread` times its scale, within bounds.
Vector scattered(const Block& block, Vector x, double spread, std::mt19937& random);

// Moves the variables of the rows that are undefined until none is; returns whether that worked.
bool repair(Block& block, Vector& x, std::mt19937& random);

}  // namespace qrcuda::rescue
