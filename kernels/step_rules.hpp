#ifndef QRCUDA_STEP_RULES
#define QRCUDA_STEP_RULES

// The rules of a Newton step. The host and the device compile this same text.
#ifndef __CUDACC_RTC__
#include <cmath>
#endif

namespace qrcuda {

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
  if (!(target < lower || target > upper)) return target;
  const double bound = target < lower ? lower : upper;
  return fabs(target - bound) <= 1e-3 * fabs(x - bound) ? bound : fma(0.01, x - bound, bound);
}

// Whether a correction is not yet small beside its own variable, however far below its nominal.
inline bool is_unsettled(double value, double change, double nominal) {
  return change > 1e-6 * fabs(value) + 1e-22 * nominal;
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
