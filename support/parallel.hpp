#pragma once

#include <cstddef>

#include "support/function_ref.hpp"

namespace qrcuda {

// The processors that this process may use, or OMP_NUM_THREADS.
int default_thread_count();

// Lowers this thread's default to its share, where several processes may use the same processors.
void share_processors(int processes);

// Calls body(0) to body(count - 1) in any order. An exception reaches the caller.
void parallel_for(size_t count, int threads, FunctionRef<void(size_t)> body);

// How many of `threads` are worth waking for `work`, counted in arithmetic operations.
inline int threads_for(size_t work, int threads) {
  constexpr size_t least_share = 50'000;
  return work / least_share < size_t(threads) ? static_cast<int>(work / least_share) : threads;
}

}  // namespace qrcuda
