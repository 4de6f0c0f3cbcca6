#pragma once

#include "kernels/evaluator.hpp"

namespace qrcuda {

// With `size` and `jacobian` empty, only residuals are computed.
struct RowOutputs {
  std::span<double> residual, size, jacobian;
};

// Evaluates a batch's rows in host memory, and writes the assigned intermediates into the point.
class RowKernels {
 public:
  virtual ~RowKernels() = default;
  virtual void evaluate(std::span<double> point, const Flags& active, const RowOutputs& out) = 0;
};

// Tries candidates one after another, and so stops at the first that passes.
std::unique_ptr<Evaluator> make_host_evaluator(const Batch& batch, const Box& box,
                                               std::unique_ptr<RowKernels> kernels,
                                               int threads = 1);

}  // namespace qrcuda
