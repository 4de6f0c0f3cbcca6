#pragma once

#include "kernels/cpu/term_split.hpp"
#include "kernels/host_evaluator.hpp"

namespace qrcuda::cpu {

// Runs `others`, which assign the intermediates, and then puts the split rows together from their
// terms by the chain rule.
std::unique_ptr<RowKernels> make_term_kernels(const Batch& batch, std::unique_ptr<TermSplit> split,
                                              std::unique_ptr<RowKernels> others, int threads);

}  // namespace qrcuda::cpu
