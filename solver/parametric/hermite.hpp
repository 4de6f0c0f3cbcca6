#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "kernels/scenarios/tile_layout.hpp"

namespace qrcuda::parametric {

// An unknown at some distance along a path.
struct Knot {
  double distance, value, slope = 0;
};

// The coefficients of d^2 to d^4 in the polynomial through knots at 0, at -1, and perhaps further
// back. The last one's slope is not used: its error would grow from one prediction to the next.
// Terms that are large may come from a kink or a jump to another branch, and are left out.
inline std::array<double, scenarios::bend_terms> bend_through(Knot own, Knot near,
                                                              std::optional<Knot> far) {
  const double missed = near.value - own.value + own.slope;
  const double cubic = near.slope - own.slope + 2 * missed, square = missed + cubic;
  const double strength = std::fabs(missed) + std::fabs(cubic);
  const double limit = 0.01 * std::fabs(own.value);
  if (!(strength <= limit)) return {};
  if (!far) return {square, cubic};
  // What the cubic misses at the far knot is made up by a multiple of d^2 (d + 1)^2.
  const double d = far->distance, product = d * (d + 1);
  const double missed_far = far->value - own.value - d * (own.slope + d * (square + d * cubic));
  const double quartic = missed_far / (product * product);
  if (!(std::fabs(quartic) <= strength && std::fabs(missed_far) <= limit)) return {square, cubic};
  return {square + quartic, cubic + 2 * quartic, quartic};
}

}  // namespace qrcuda::parametric
