#pragma once

#include <memory>

#include "kernels/host_evaluator.hpp"

namespace qrcuda::bench {

// The peer of the tape interpreter: a batch's residual programs as plain loops over the same
// tables, with the shared constants inline, compiled by `g++ -O3 -mavx2 -mfma`.
std::unique_ptr<RowKernels> compile_forms(const Batch& batch);

}  // namespace qrcuda::bench
