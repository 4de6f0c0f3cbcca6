#pragma once

#include <memory>

#include "system/batch.hpp"

namespace qrcuda::cpu {

// In a network each balance sums its own number of like terms, in its own order, so most forms have
// only a row or two. Such rows are taken apart into their terms, which share a few forms, and the
// rest of each row, which reads the sums.
//
// The two batches are for evaluation alone. In place of columns they have the entries of the whole
// batch's Jacobian to which their slopes add, or -1. `terms` reads the whole batch's point. For
// `rests` two numbers for each sum follow that: its value, and half of what its size exceeds its
// magnitude by.
struct TermSplit {
  System forms;
  Batch terms, rests;
  std::vector<Index> rows;           // By rest: the whole batch's row.
  std::vector<Index> sum_start{0};   // By rest.
  std::vector<Index> term_start{0};  // By sum.
  std::vector<Index> slope_in_sum;   // By sum: the entry of `rests`.
};

// Removes the groups that it splits from the list. Null where splitting would not repay.
std::unique_ptr<TermSplit> split_into_terms(const Batch& batch, std::vector<const Group*>& groups);

}  // namespace qrcuda::cpu
