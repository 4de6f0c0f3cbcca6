#pragma once

#include "kernels/cpu/tape_cache.hpp"
#include "kernels/host_evaluator.hpp"

namespace qrcuda::cpu {

// Tile kernels for these groups. Where it repays, rare forms are split into their terms, and their
// rows put together again by the chain rule.
std::unique_ptr<RowKernels> make_term_kernels(const Batch& batch,
                                              std::span<const Group* const> groups,
                                              TapeCache& tapes, int threads);

}  // namespace qrcuda::cpu
