#pragma once

#include "solver/rescue/block.hpp"

// Each method moves `x` towards a root for as long as it can and the block allows, and returns
// whether it came close.
namespace qrcuda::rescue {

// Damped Newton that judges a step by the size of the next correction (Deuflhard). No scaling of
// the equations can mislead it.
bool affine_invariant_newton(Block& block, Vector& x);

// How far one variable may move in one step.
struct StepLimits {
  double scales;
  double way_to_bound;  // As a fraction; 1 is no limit.
};

// Newton that asks for no descent, and so climbs out of the minima in which descent ends. It only
// clips each variable's step, and shortens a step that leaves the domain.
bool undamped_newton(Block& block, Vector& x, StepLimits limits);

// On QR, with variables slowed as they near a bound (Coleman and Li).
bool levenberg_marquardt(Block& block, Vector& x);

// Follows F(x) = t F(start) from t = 1 to 0 by arc length, so round turning points too.
bool homotopy(Block& block, Vector& x);

}  // namespace qrcuda::rescue
