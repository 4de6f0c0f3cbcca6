#pragma once

#include <algorithm>

#include "core/system/structure/batch.hpp"
#include "kernels/cuda/newton/search_layout.hpp"

namespace qrcuda::gpu {

struct Chunks {
  std::vector<device::Chunk> chunks;
  std::vector<int> start{0};  // By block.
};

// Enough chunks to spread a large block over the device, few enough for one thread to add up.
inline Chunks plan_chunks(const Batch& batch) {
  constexpr int least_rows = 8 * device::search_threads;
  constexpr int most_chunks = 256;
  Chunks plan;
  for (Index block = 0; block < batch.block_count(); ++block) {
    const Index first = batch.block_start[block];
    const Index last = batch.block_start[block + 1];
    const int rows = std::max(least_rows, (last - first) / most_chunks + 1);
    for (Index row = first; row < last; row += rows) {
      plan.chunks.push_back({block, row, std::min(row + rows, last)});
    }
    plan.start.push_back(static_cast<int>(plan.chunks.size()));
  }
  return plan;
}

}  // namespace qrcuda::gpu
