#pragma once

#include "kernels/errors.hpp"
#include "kernels/evaluator.hpp"

namespace qrcuda {

// A batch's scales at one point. They stay frozen while a step is searched for.
struct Scales {
  explicit Scales(const Batch& batch)
      : variable(batch.size() + batch.input_count), weight(batch.size()), size(batch.size()) {}

  std::vector<double> variable;  // What counts as a large change.
  std::vector<double> weight;    // By row: 1 over its response to such changes.
  std::vector<double> size;      // By row, with what its intermediates bring.
};

struct Fit {
  bool defined = true;  // Whether all residuals and derivatives are finite; if not, that is all.
  double norm = 0;      // Of the weighted residuals, squared.
  Errors errors;
};

// Updates one block's scales, and measures its residuals by them. It clears the slopes of undefined
// intermediates.
Fit scale_block(const Batch& batch, const Box& box, const RowValues& at, Index block,
                Scales& scales, int threads);

// The errors that a Newton correction shows; not defined unless it is finite.
Fit measure_correction(const Batch& batch, const Box& box, std::span<const double> point,
                       std::span<const double> correction, Index block, int threads);

}  // namespace qrcuda
