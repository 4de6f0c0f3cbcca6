#pragma once

#include "core/system/structure/batch.hpp"
#include "kernels/scenarios/elimination.hpp"

namespace qrcuda::scenarios {

// A tile has one set of pivots, though each of its scenarios may have other valves shut. In
// min(flow, held_back) = 0 the slope of either variable may be 0. But once `held_back` has been
// eliminated by the pipe's equation, that of `flow` never is.
//
// Gives such pivots for a batch's conditions. Their rows in the scaled Jacobian become those of
// nearly shut valves, so that the other pivots do not count on any being open.
GivenPivots pivots_for_conditions(const Batch& batch, linear::Matrix& matrix);

}  // namespace qrcuda::scenarios
