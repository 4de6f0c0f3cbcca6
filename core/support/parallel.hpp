#pragma once

#include <cstddef>

#include "core/support/function_ref.hpp"
#include "core/support/processors.hpp"

namespace qrcuda {

// Calls body(0) to body(count - 1) in any order. An exception reaches the caller.
void parallel_for(size_t count, int threads, FunctionRef<void(size_t)> body);

// How many of `threads` are worth waking for `work`, counted in arithmetic operations.
inline int threads_for(size_t work, int threads) {
  constexpr size_t least_share = 50'000;
  return work / least_share < size_t(threads) ? static_cast<int>(work / least_share) : threads;
}

// Of the default count, which takes longer to find than small work does.
inline int threads_for(size_t work) {
  return threads_for(work, 2) < 2 ? 1 : threads_for(work, default_thread_count());
}

}  // namespace qrcuda
