#include "core/support/parallel.hpp"

#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>

#include "core/support/default_arithmetic.hpp"
#include "core/support/stop_scope.hpp"
#include "core/support/stopwatch.hpp"

namespace qrcuda {
namespace {

// A loop ends only when every thread has come. On a busy machine that may be time slices after its
// work was done, and the caller is then quicker alone for a while.
class Crowding {
 public:
  bool lasts() const { return pause_ > 0 && since_.seconds() < pause_; }

  void note(double working, double whole) {
    constexpr double least_delay = 1e-3, pause_per_delay = 20, longest_pause = 1;
    // A new thread may be late even on an idle machine, as it begins on its creator's processor.
    if (std::exchange(is_first_, false)) return;
    const double delay = whole - working;
    const bool was_held_up = delay > least_delay && delay > working;
    pause_ = was_held_up ? std::min(pause_per_delay * delay, longest_pause) : 0;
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

// To the processor that is so many allowed ones after `from`. The system stays free to move it on.
void move_thread(int from, int steps) {
  cpu_set_t allowed, chosen;
  if (from < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (; steps > 0; steps -= CPU_ISSET(from, &allowed) ? 1 : 0) from = (from + 1) % CPU_SETSIZE;
  CPU_ZERO(&chosen);
  CPU_SET(from, &chosen);
  sched_setaffinity(0, sizeof chosen, &chosen);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

// In a virtual machine a new thread often begins on its creator's processor, where the two spin in
// turn for 10 ms. With more threads than processors libgomp sleeps instead, so the first team has
// one to spare, and its members spread out.
void start_threads() {
  constexpr int most_processors = 16;  // Beyond that, starting them all costs as much.
  thread_local bool has_started = false;
  if (std::exchange(has_started, true)) return;
  const int processors = omp_get_num_procs(), home = sched_getcpu();
  if (processors > most_processors || processors != default_thread_count() ||
      omp_get_proc_bind() != omp_proc_bind_false || omp_in_parallel() != 0)
    return;
#pragma omp parallel num_threads(processors + 1)
  if (omp_get_thread_num() % processors != 0) move_thread(home, omp_get_thread_num());
}

}  // namespace

void parallel_for(size_t count, int threads, FunctionRef<void(size_t)> body) {
  thread_local Crowding crowding;
  if (threads <= 1 || count <= 1 || crowding.lasts()) {
    for (size_t k = 0; k < count; ++k) body(k);
    return;
  }
  end_threads_before_forks();
  start_threads();
  std::exception_ptr failure;
  std::mutex mutex;
  const size_t chunk = count / (size_t(threads) * 16) + 1;
  const Stopwatch clock;
  double working = 0;
  const StopScope::Test* should_stop = StopScope::current();
#pragma omp parallel num_threads(threads) reduction(max : working)
  {
    bool has_worked = false;
    const StopScope scope(should_stop);
    const DefaultArithmetic arithmetic;  // The threads may be the host's too.
#pragma omp for schedule(dynamic, chunk) nowait
    for (size_t k = 0; k < count; ++k) {
      has_worked = true;
      try {
        body(k);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        failure = std::current_exception();
      }
    }
    if (has_worked) working = clock.seconds();
  }
  crowding.note(working, clock.seconds());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace qrcuda
