#pragma once

#include "core/system/structure/batch.hpp"

// Evaluation that also says where a slope is lost or false.
namespace qrcuda::reference {

struct Traced {
  double value = 0;
  // The caller sets this for the variables that it asks about. The next three concern them alone,
  // and are dropped by a factor of exactly 0 or a branch that is not taken.
  bool moves = false;
  // It can come near 0, but never there, as exp(-x) and 1/x do.
  bool fades = false;
  // The slope has a jump here, or is infinite.
  bool is_kinked = false;
  // The least that is left of a term that fades, beside the others, or of a function's way to its
  // limit.
  double fading_share = 1;
  // It has a quotient in which both sides have nearly cancelled.
  bool nears_zero_over_zero = false;
  double size = std::fabs(value);   // If no terms cancelled.
  double noise = std::fabs(value);  // Its rounding error, over the unit of rounding.
};

// A point at which no variable is asked about.
inline std::vector<Traced> as_traced(std::span<const double> values) {
  std::vector<Traced> point;
  point.reserve(values.size());
  for (const double value : values) point.push_back({value});
  return point;
}

// One of a group's rows at a point of its batch. A callback row has no flags.
Traced trace_row(const Batch& batch, const Group& group, Index instance,
                 std::span<const Traced> point);

// All the rows; it assigns the point's intermediates.
std::vector<Traced> trace_rows(const Batch& batch, std::span<Traced> point, int threads);

bool may_have_kink(const Form& form);

}  // namespace qrcuda::reference
