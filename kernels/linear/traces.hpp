#pragma once

#include <span>
#include <vector>

#include "kernels/step_rules.hpp"

namespace qrcuda::linear {

// Up a long column a component may dwindle through hundreds of orders. Such a trace is lost in the
// rounding of any sum with values of the usual size.
inline constexpr double largest_trace = 1e-16;  // Of its nominal.

inline bool is_trace(double value, double nominal) {
  return value != 0 && std::fabs(value) < largest_trace * nominal;
}

// The unknowns at which a Jacobian was taken. Without them there are no traces.
struct Traces {
  std::span<const double> point, nominal;

  bool are_present() const;
  // An LU keeps the digits of traces if it takes their pivots from their own balances, and no
  // others from there. Weights midway between their size and 1 hold back both wrong choices alike.
  std::vector<double> pivot_weights() const;
  // What is left of a trace that a Newton correction all but cancels is noise, and would shrink by
  // only so many orders at each step. From 0, the next step finds all of its digits.
  void cancel(std::span<double> correction) const;
};

}  // namespace qrcuda::linear
