#pragma once

#include "system/batch.hpp"

// Evaluation that also says what a double cannot: more digits, and where a slope is lost or false.
namespace qrcuda::reference {

template <class Real>
struct Traced {
  Real value = 0;
  // The caller sets this for the variables that it asks about. All the flags below concern them
  // alone, and are dropped by a factor of exactly 0 or a branch that is not taken.
  bool moves = false;
  // It can come near 0, but never there, as exp(-x) and 1/x do.
  bool fades = false;
  // A function is at its limit to rounding, or a term that fades has sunk below the others.
  bool is_saturated = false;
  // A constant has sunk below the rounding of the terms beside it.
  bool is_swamped = false;
  // The slope has a jump here, or is infinite.
  bool is_kinked = false;
  // It is divided by something that is all rounding, as a log-mean is at equal ends. This flag
  // concerns every variable.
  bool is_indeterminate = false;
  // It has a quotient in which both sides have nearly cancelled. This concerns every variable too.
  bool nears_zero_over_zero = false;
  bool is_constant = false;
  Real size = std::fabs(value);   // If no terms cancelled.
  Real noise = std::fabs(value);  // Its rounding error, over the unit of rounding.
};

// One of a group's rows at a point of its batch. A callback row has only doubles, and no flags.
template <class Real>
Traced<Real> trace_row(const Batch& batch, const Group& group, Index instance,
                       std::span<const Traced<Real>> point);

// With 64 bits or more, and a range that no double underflows.
using Precise = Traced<long double>;

// All the rows; it assigns the point's intermediates.
// If `wanted` is not empty, the other equations are left at 0.
std::vector<Precise> trace_rows(const Batch& batch, std::span<Precise> point, int threads,
                                const Flags& wanted = {});

bool may_have_kink(const Form& form);

}  // namespace qrcuda::reference
