#pragma once

#include <cstddef>
#include <exception>
#include <mutex>

namespace qrcuda {

// The processors that this process may use, or OMP_NUM_THREADS.
int default_thread_count();

// Lowers this thread's default to its share, where several processes may use the same processors.
void share_processors(int processes);

// Calls body(0) to body(count - 1) in any order. An exception reaches the caller.
template <class Body>
void parallel_for(size_t count, int threads, const Body& body) {
  if (threads <= 1 || count <= 1) {
    for (size_t k = 0; k < count; ++k) body(k);
    return;
  }
  std::exception_ptr failure;
  std::mutex mutex;
  const size_t chunk = count / (size_t(threads) * 16) + 1;
#pragma omp parallel for num_threads(threads) schedule(dynamic, chunk)
  for (size_t k = 0; k < count; ++k) {
    try {
      body(k);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// How many of `threads` are worth waking for `work`, counted in arithmetic operations.
inline int threads_for(size_t work, int threads) {
  constexpr size_t least_share = 50'000;
  return work / least_share < size_t(threads) ? static_cast<int>(work / least_share) : threads;
}

}  // namespace qrcuda
