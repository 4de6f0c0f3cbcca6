#include "support/parallel.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>

#include "support/default_arithmetic.hpp"
#include "support/stop_scope.hpp"
#include "support/stopwatch.hpp"

namespace qrcuda {
namespace {

// A loop ends only when every thread has come. On a busy machine one may come a time slice late,
// and the caller is then quicker alone for a while.
class Crowding {
 public:
  bool lasts() const { return pause_ > 0 && since_.seconds() < pause_; }

  void note(double last_arrival, double whole) {
    constexpr double least_delay = 1e-3, pause_per_delay = 20, longest_pause = 1;
    // A new thread may be late even on an idle machine, as it begins on its creator's processor.
    if (std::exchange(is_first_, false)) return;
    const bool was_held_up = last_arrival > least_delay && last_arrival > 0.9 * whole;
    pause_ = was_held_up ? std::min(pause_per_delay * last_arrival, longest_pause) : 0;
    since_ = {};
  }

 private:
  Stopwatch since_;
  double pause_ = 0;
  bool is_first_ = true;
};

// A forked child would wait for ever for threads that only its parent has. Once they are ended,
// each process starts its own at its next loop.
void end_threads_before_forks() {
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

}  // namespace

void parallel_for(size_t count, int threads, FunctionRef<void(size_t)> body) {
  thread_local Crowding crowding;
  if (threads <= 1 || count <= 1 || crowding.lasts()) {
    for (size_t k = 0; k < count; ++k) body(k);
    return;
  }
  end_threads_before_forks();
  std::exception_ptr failure;
  std::mutex mutex;
  const size_t chunk = count / (size_t(threads) * 16) + 1;
  const Stopwatch clock;
  double last_arrival = 0;
  const StopScope::Test* should_stop = StopScope::current();
#pragma omp parallel num_threads(threads) reduction(max : last_arrival)
  {
    last_arrival = clock.seconds();
    const StopScope scope(should_stop);
    const DefaultArithmetic arithmetic;  // The threads may be the host's too.
#pragma omp for schedule(dynamic, chunk) nowait
    for (size_t k = 0; k < count; ++k) {
      try {
        body(k);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        failure = std::current_exception();
      }
    }
  }
  crowding.note(last_arrival, clock.seconds());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace qrcuda
