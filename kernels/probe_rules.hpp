#ifndef QRCUDA_PROBE_RULES
#define QRCUDA_PROBE_RULES

// The usual evidence for a root. The host and the device compile this same text.
//
// Each row is given a target a little beyond its rounding error, on the far side of 0. The factors
// at hand say how far the variables have to shift from the corrected point to meet all the targets,
// so that shift bounds their errors. If it is small, and the rows really do meet their targets
// there, to within rounding, they are linear across a box that holds a root. That is Kantorovich's
// test. A row whose divisor or condition may change sign by rounding has a size too large to pass.
#ifndef QRCUDA_STEP_RULES
#include "kernels/step_rules.hpp"
#endif

namespace qrcuda {

// Relative to a row's size: some tens of units in the last place, and more under a loose tolerance.
inline double rounding_level(double tolerance) { return worse(1e-6 * tolerance, 1e-14); }

inline double probe_target(int row, double residual, double size, double level) {
  const double target = size == 0 ? 0 : random_factor(row) * level * (size + least_size);
  return residual == 0 ? target : residual > 0 ? -fabs(target) : fabs(target);
}

// Less than the rounding of the least row. Such a value's terms may underflow to an exact 0.
constexpr double least_value = 1e-16 * least_size;

// Whether an unknown's error is not small beside it.
inline bool is_loose(double value, double correction, double shift) {
  const double most = fabs(value) > least_value ? 1e-6 * fabs(value) : -fabs(value);
  return !(fabs(correction) + fabs(shift) <= most);
}

// The margins of divisors and conditions are measured before the correction, so they hold only if
// that is slight, or is itself rounding.
inline bool is_slight(double value, double correction, double shift) {
  return fabs(correction) <= 1e-6 * fabs(value) + 1e3 * fabs(shift) + least_size;
}

// The rows' miss at the probe is only as telling as the targets are, and these may cancel by
// chance. So the Jacobian must not be able to turn singular on the way: the further that rounding
// shifts an unknown, the nearer to their rounding the rows have to hold already. `strict` is the
// worst residual, relative to its row's size. The factor allows for slopes that change 100,000
// times as fast as their variables.
inline bool may_lose_rank(double strict, double level, double value, double shift, double nominal) {
  const double excess = strict > level ? 1e5 * strict : 0;
  return excess * fabs(shift) > level * variable_scale(value, nominal);
}

// In shifts: what lies this near to 0 may be 0.
constexpr double zero_width = 10;

// The targets' effects may cancel in a shift by chance, so the correction counts as an error too.
inline bool may_be_zero(double value, double correction, double shift) {
  return fabs(value + correction) <= 3 * fabs(correction) + zero_width * fabs(shift) + least_value;
}

inline bool is_negligible(double shift, double nominal) { return fabs(shift) <= 1e-9 * nominal; }

// A loose unknown may be a harmless 0 that is lost in rounding, or may sit where a function is
// saturated. It is pushed much further, to tell. If it may be 0, that push is across 0, where a row
// may jump; or, if its error is nothing beside its nominal, to 0 itself, where one may have a hole.
inline double probe_push(double value, double correction, double shift, double nominal) {
  const bool is_zero = may_be_zero(value, correction, shift);
  const double far =
      copysign(3 * fabs(correction) + 1000 * fabs(shift), is_zero ? -value : correction + shift);
  const double push =
      is_zero && is_negligible(shift, nominal) ? -(value + correction + shift) : far;
  // A trace below the least size has no digits to probe.
  return is_loose(value, correction, shift) && (is_zero || fabs(value) > least_size) ? push : 0;
}

// A far push may clear a kink at which the correction would have failed. So all the rows have to
// hold before it, to within their rounding.
inline bool is_far_push(double push, double shift) {
  return fabs(push) > (zero_width + 1) * fabs(shift) + least_value;
}

// Where an unknown goes. A push to 0 has to land there exactly.
inline double probe_place(double corrected, double shift, double push) {
  const double place = corrected + (shift + push);
  return fabs(place) <= 1e-13 * fabs(push) ? 0 : place;
}

// The most that a variable moves on its way to the probe.
inline double probe_move(double correction, double shift, double push) {
  return fabs(correction) + fabs(shift) + fabs(push);
}

// The same for an unknown, but without end unless its correction is slight and rounding leaves it
// some digits. Where its error is nothing beside its nominal, the push shows that its rows are
// linear, and their box may be a hundred times as large.
inline double probe_move(double correction, double shift, double push, double value,
                         double nominal) {
  const bool has_digits = 1e3 * fabs(shift) <= (fabs(value) > nominal ? fabs(value) : nominal);
  const double move = push != 0 && is_negligible(shift, nominal)
                          ? 0.01 * probe_move(correction, shift, 0)
                          : probe_move(correction, shift, push);
  return has_digits && is_slight(value, correction, shift) ? move : endless();
}

// What the linear model says of a row is summed over its entries: the residual that it expects at
// the probe is the target and each slope times its push; the `activity` is each slope's magnitude
// times its move; and `step_terms` is the sum of the magnitudes of slope times correction. Each
// error ratio below has to be at most 1.
//
// The box must be small. A row without terms holds exactly, unless the correction touches it.
inline double box_ratio(double activity, double step_terms, double size, double level) {
  return size != 0                          ? activity * (0.01 / sqrt(level)) / (size + least_size)
         : step_terms <= level * least_size ? 0 * activity
                                            : 2;
}

// A flow that is 0 but for the rounding of other rows makes any box too large for a row that only
// passes it on. Such a row has to hold exactly at the probe instead, where those flows are 0.
// `rest` is the activity of the variables that are not.
inline bool has_to_vanish(double expected, double activity, double rest, double size,
                          double level) {
  return fabs(expected) <= activity && activity < endless() &&
         box_ratio(activity, activity, size, level) > 1 && box_ratio(rest, rest, size, level) <= 1;
}

// A row without terms has no rounding of its own, but only that of the move.
inline double size_at_probe(double size, double activity, double level) {
  return size != 0 ? size : 1e-3 * activity / level;
}

inline double miss_ratio(double missed, double size, double level) {
  return fabs(missed) / (0.3 * level * (size + least_size)) + 0 * size;
}

inline double probe_ratio(double missed, double activity, double step_terms, double size,
                          double level) {
  return worse(box_ratio(activity, step_terms, size, level),
               miss_ratio(missed, size_at_probe(size, activity, level), level));
}

}  // namespace qrcuda

#endif
