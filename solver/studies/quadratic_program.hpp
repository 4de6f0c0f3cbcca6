#pragma once

#include <optional>

#include "solver/studies/dense.hpp"

namespace qrcuda::studies {

struct Projection {
  Vector point;
  Vector multipliers;  // By row; with them, the rows add up to the target less the point.
};

// The point nearest to the target at which no row's product exceeds its room, if there is one.
// NLopt would find it too, but gives no multipliers.
std::optional<Projection> project(std::span<const double> target, const Dense& rows,
                                  std::span<const double> room);

}  // namespace qrcuda::studies
