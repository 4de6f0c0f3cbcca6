#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/system/structure/batch.hpp"
#include "kernels/step_rules.hpp"

namespace qrcuda {

// The bounds and typical magnitudes of unknowns, and the typical magnitudes of rows.
struct Box {
  std::vector<double> lower, upper, nominal, row_nominal;
};

// A batch at a point. A row's size is what its residual would be if no terms cancelled, carried
// through functions by their slopes; its rounding error is a few units in the last place of that.
struct RowValues {
  std::span<const double> point, residual, size;
  std::span<double> jacobian;  // The caller may change it, as each evaluation writes all of it.
};

// The candidates x + 2^-k d for `count` values of k from `first` on.
struct Round {
  int first = 0;
  int count = 1;
  bool lowest_norm = false;    // Of those that pass; otherwise the longest is taken.
  bool may_skip_test = false;  // The first may be taken unseen, as the caller evaluates there next.
};

// Holds a batch's point, and evaluates at it and along a direction. Every call takes the blocks
// that it is to work on; the numbers of the others stay as they are.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual bool is_on_gpu() const { return false; }

  // Also reads the box afresh.
  virtual void set_point(std::span<const double> point) = 0;
  virtual std::span<const double> point() = 0;

  // The result is valid until the next call.
  virtual RowValues linearize(const Flags& active) = 0;

  // At another point, whose intermediates it assigns. The result is valid until the next search.
  virtual std::span<const double> residuals_at(std::span<double> point, const Flags& active) = 0;

  // A candidate's norm is the sum of (weight * residual)^2 over its block. Both must last until
  // the search is over.
  virtual void set_direction(std::span<const double> direction,
                             std::span<const double> weights) = 0;
  // Moves each active block to the candidate that it chooses, if any passes.
  virtual void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                         std::span<StepChoice> choices) = 0;
};

// A place where one system's rows can be evaluated.
class Backend {
 public:
  virtual ~Backend() = default;
  // The batch and box must outlive the evaluator. No round may exceed `most_candidates`.
  virtual std::unique_ptr<Evaluator> make_evaluator(const Batch& batch, const Box& box,
                                                    int most_candidates) = 0;
};

}  // namespace qrcuda
