#pragma once

#include <array>
#include <optional>

#include "kernels/scenarios/tile_layout.hpp"

namespace qrcuda::parametric {

// An unknown at some distance along a line.
struct Knot {
  double distance, value, slope;
};

// The coefficients of d^2 to d^5 in Hermite's polynomial through knots at 0, at 1, and perhaps at a
// third place.
inline std::array<double, scenarios::hermite_terms> hermite_through(Knot first, Knot second,
                                                                    std::optional<Knot> third) {
  const double missed = second.value - first.value - first.slope;
  const double cubic = second.slope - first.slope - 2 * missed, square = missed - cubic;
  if (!third) return {square, cubic};
  // What the cubic misses there is made up by d^2 (d - 1)^2 (a + b d).
  const double d = third->distance, product = d * (d - 1), inverse = 1 / (product * product);
  const double rest =
      (third->value - first.value - d * (first.slope + d * (square + d * cubic))) * inverse;
  const double rest_of_slope = third->slope - first.slope - d * (2 * square + 3 * d * cubic);
  const double b = (rest_of_slope - 2 * product * (2 * d - 1) * rest) * inverse, a = rest - b * d;
  return {square + a, cubic + b - 2 * a, a - 2 * b, b};
}

}  // namespace qrcuda::parametric
