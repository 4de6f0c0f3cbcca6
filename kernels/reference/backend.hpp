#pragma once

#include "kernels/host_evaluator.hpp"

namespace qrcuda::reference {

// One row at a time, on one thread, and without the batch's tables.
std::unique_ptr<Backend> make_backend();
std::unique_ptr<RowKernels> make_kernels(const Batch& batch);

}  // namespace qrcuda::reference
