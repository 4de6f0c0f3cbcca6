#pragma once

#include "kernels/cpu/tape_cache.hpp"
#include "kernels/host_evaluator.hpp"

namespace qrcuda::cpu {

std::vector<const Group*> groups_of(const Batch& batch);

// Runs the tapes of these groups over tiles of their instances.
std::unique_ptr<RowKernels> make_tile_kernels(const Batch& batch,
                                              std::span<const Group* const> groups,
                                              TapeCache& tapes, int threads);

}  // namespace qrcuda::cpu
