#pragma once

#include "kernels/evaluator.hpp"
#include "kernels/scenarios/elimination.hpp"

namespace qrcuda::scenarios {

// The sizes of a Predictor's arrays.
inline size_t tangents_size(const Batch& batch) { return size_t(batch.input_count) * batch.size(); }
inline size_t hermite_size(const Batch& batch) {
  return batch.input_count + hermite_terms * size_t(batch.size());
}

// What all the scenarios of a sweep have in common: one block, with its inputs and pivots.
struct Plan {
  Plan(const Batch& of, const Box& limits);

  // Also works out the cost of factors.
  void use(Elimination pivots, bool is_for_gpu);
  // With host pointers, and without the starts.
  Layout layout() const;
  // A Predictor's, from the batch's Jacobian.
  std::vector<double> factors_of(std::span<const double> jacobian) const;
  size_t factors_size() const { return elimination.slot_count - at.jacobian; }

  const Batch& batch;
  const Box& box;
  Slots at{};  // Its count leaves the elimination's own out.
  Rules rules{};
  std::vector<int> intermediates, stage_start{0}, input_start{0};
  std::vector<InputEntry> input_entries;
  Elimination elimination;
};

}  // namespace qrcuda::scenarios
