#pragma once

#include "kernels/cuda/linear/libraries.hpp"

namespace qrcuda::gpu {

// Householder QR of the blocks of one size that start at `first_rows`, by cuBLAS.
std::unique_ptr<DeviceSolver> make_batched_qr(const std::vector<Index>& first_rows, Index size,
                                              const DevicePattern& pattern, const double* values,
                                              cublasHandle_t blas, const StepKernels& kernels);

}  // namespace qrcuda::gpu
