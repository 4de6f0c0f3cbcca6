#pragma once

#include <random>

#include "solver/rescue/block.hpp"

// Other points to start from.
namespace qrcuda::rescue {

// Off the bounds, where functions are often flat or undefined.
Vector pushed_inside(const Block& block, Vector x);

// Each variable moved at random by about `spread` times its scale, within bounds.
Vector scattered(const Block& block, Vector x, double spread, std::mt19937& random);

// A start that is this small beside its nominal says nothing of the variable's size.
inline constexpr double negligible_start = 1e-5;

// The variables that start as a trace and only multiply other terms, as bacteria or a catalyst do.
// Steps from there lead to the side of the bound where such a factor is negative.
std::vector<Index> find_faint_factors(Block& block, const Vector& start);
// With these at so many times their nominals, within bounds.
Vector inoculated(const Block& block, Vector x, std::span<const Index> factors, double nominals);

// Moves the variables of the rows that are undefined until none is; returns whether that worked.
bool repair(Block& block, Vector& x, std::mt19937& random);

}  // namespace qrcuda::rescue
