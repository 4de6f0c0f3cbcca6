#ifndef QRCUDA_STEP_RULES
#define QRCUDA_STEP_RULES

// The rules of a Newton step. The host and the device compile this same text.
#ifndef __CUDACC_RTC__
#include <cmath>
#endif

namespace qrcuda {

// A maximum in which NaN wins.
inline double worse(double a, double b) { return a > b || a != a ? a : b; }

// What counts as a large change of a variable.
inline double variable_scale(double value, double nominal) { return worse(fabs(value), nominal); }

// What to multiply a row by. `row_norm` is how much it changes when its unknowns change by their
// scales. The floor keeps a nearly flat row from overflowing the norm, and is so low that a size
// with the unbounded_factor in it does not drown the row. NaN unless it is finite.
inline double row_weight(double row_norm, double size, double nominal) {
  return 1 / (row_norm > 0 ? row_norm + 1e-56 * size + 1e-300 : worse(size, nominal)) +
         0 * row_norm;
}
inline double intermediate_weight(double row_norm) { return row_norm == 0 ? 1 : 1 / row_norm; }

// A size to steer by where all of a row's terms vanish at its root. It proves nothing.
inline double floored_size(double size, double row_norm, double nominal) {
  const double floor = nominal < 1 ? nominal : 1;
  return worse(size, row_norm < floor ? row_norm : floor);
}

// NVRTC has no header that names infinity.
#ifdef __CUDACC_RTC__
inline double endless() { return __longlong_as_double(0x7ff0000000000000); }
#else
inline double endless() { return HUGE_VAL; }
#endif

// Newton's method is trusted to stay on its branch only while each correction is at most this part
// of the one before, which is Kantorovich's condition.
constexpr double trusted_contraction = 0.25;

// For a correction after the last one, both in the variables' scales. A step that is longer than
// the variables themselves may land near any root by chance, so it is trusted only if it is exact.
inline bool has_contracted(double correction, double last, double step_tolerance) {
  const double limit = last > 1 && last < endless() ? 0 : trusted_contraction * last;
  return correction <= (limit > step_tolerance ? limit : step_tolerance);
}

// Underflow is a rounding error too, so no row counts as smaller than this.
constexpr double least_size = 1e-280;

inline double relative_error(double residual, double size) {
  return residual == 0 ? 0 : fabs(residual) / (size + least_size);
}

// Armijo's condition: a step of length t passes if its squared norm is at most limit - slope * t.
struct StepGoal {
  double limit;
  double slope;
};

struct StepChoice {
  int halvings;  // -1 if no candidate passed.
  double norm;   // Squared.
};

inline double step_length(int halvings) { return ldexp(1.0, -halvings); }

// Whether a candidate passes and beats the choice among longer ones. NaN fails every comparison.
inline bool is_better(StepChoice candidate, StepChoice choice, StepGoal goal, bool lowest_norm) {
  return candidate.norm <= goal.limit - goal.slope * step_length(candidate.halvings) &&
         (choice.halvings < 0 || (lowest_norm && candidate.norm < choice.norm));
}

// x + step, kept within bounds. A step that aims at a bound lands on it. One that aims well beyond
// stops a little short, since functions are often undefined or flat on the bound itself.
inline double bounded_step(double x, double step, double lower, double upper) {
  const double target = x + step;
  const double raised = target < lower ? lower : target;
  const double inside = raised > upper ? upper : raised;
  return fabs(target - inside) > 1e-3 * fabs(x - inside) ? fma(0.01, x - inside, inside) : inside;
}

// A correction in nominals, unless it is small beside its own variable. A concentration of 1e-30
// shows up only here.
inline double unsettled_change(double value, double step, double nominal) {
  return fabs(step) <= 1e-6 * fabs(value) ? 0 : fabs(step) * (1 / nominal);
}

// From 0.5 to 1 in magnitude, with either sign, and always the same for one number.
inline double random_factor(int number) {
  unsigned bits = (static_cast<unsigned>(number) + 1) * 0x9E3779B1U;
  bits = (bits ^ (bits >> 15)) * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 13)) * 0xC2B2AE35U;
  return ((bits >> 31) != 0 ? -1 : 1) *
         (0.5 + static_cast<double>((bits >> 15) & 0xFFFFU) / 0x20000);
}

}  // namespace qrcuda

#endif
