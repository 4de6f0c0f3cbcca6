#pragma once

#include "core/system/structure/batch.hpp"
#include "kernels/terms/split_forms.hpp"

namespace qrcuda::terms {

// Some rows of a batch, as instances of the pieces of their forms.
//
// The two batches are for evaluation alone. In place of columns they have the entries of the whole
// batch's Jacobian to which their slopes add, or -1. `terms` reads the whole batch's point. For
// `rests` two numbers for each sum follow that: its value, and half of what its size exceeds its
// magnitude by.
struct TermSplit {
  // The groups are of one stage. If they assign, so do the rests, in their own point. The forms
  // must outlive it.
  TermSplit(const Batch& batch, std::span<const Group* const> groups, const SplitForms& forms);

  Batch terms, rests;
  std::vector<Index> rows;           // By rest: the whole batch's row.
  std::vector<Index> sum_start{0};   // By rest.
  std::vector<Index> term_start{0};  // By sum.
  std::vector<Index> slope_in_sum;   // By sum: the entry of `rests`.
};

// The second number of a sum. A size that overflows must not take the value with it.
inline double excess_of(double value, double size) {
  constexpr double largest = std::numeric_limits<double>::max();
  const double excess = (size - std::fabs(value)) / 2;
  return excess < largest ? excess : largest;
}

}  // namespace qrcuda::terms
