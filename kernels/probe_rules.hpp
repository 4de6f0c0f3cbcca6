#ifndef QRCUDA_PROBE_RULES
#define QRCUDA_PROBE_RULES

// The usual evidence for a root. The host and the device compile this same text.
//
// Each row is given a target a little beyond its rounding error, on the far side of 0. The factors
// at hand say how far the variables have to shift from the corrected point to meet all the targets,
// so that shift bounds their errors. If it is small, and the rows really do meet their targets
// there, they are linear across a box that holds a root. Nothing here depends on any scale.
#ifndef QRCUDA_STEP_RULES
#include "kernels/step_rules.hpp"
#endif

namespace qrcuda {

// Relative to a row's size: some tens of units in the last place, and more under a loose tolerance.
inline double rounding_level(double tolerance) { return worse(1e-6 * tolerance, 1e-14); }

inline double probe_target(int row, double residual, double size, double level) {
  const double target = random_factor(row) * level * size;
  return residual == 0 ? target : residual > 0 ? -fabs(target) : fabs(target);
}

// A variable that is loose, with an error that is not small beside it, may be a harmless 0 that is
// lost in rounding, or may sit where a function is saturated. It is pushed much further, to tell.
inline double probe_push(double value, double correction, double shift) {
  if (fabs(correction) + fabs(shift) <= 1e-6 * fabs(value)) return 0;
  return copysign(3 * fabs(correction) + 1000 * fabs(shift), correction + shift);
}

// The most that a variable moves on its way to the probe.
inline double probe_move(double correction, double shift, double push) {
  return fabs(correction) + fabs(shift) + fabs(push);
}

// What the linear model says of a row is summed over its entries: the residual that it `expected`
// at the probe is the target and each slope times its push; the `activity` is each slope's
// magnitude times its move; and it is `stirred` by the magnitudes of slope times correction.
//
// A row passes if this is at most 1. One without terms holds exactly, unless it is stirred. Where
// the activity is too small for curvature to show, old factors may be a little off.
inline double probe_doubt(double missed, double activity, double stirred, double size,
                          double level) {
  const double linear_range = sqrt(level) * size;
  const double allowed = 0.125 * level * size + (activity <= linear_range ? 0.1 * activity : 0);
  const double worst = worse(fabs(missed) / allowed, activity / (100 * linear_range));
  return size != 0 ? worst + 0 * size : stirred == 0 ? 0 * missed : 2;
}

}  // namespace qrcuda

#endif
