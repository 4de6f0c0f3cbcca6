#include "python/native/worker.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace qrcuda::python {
namespace {

constexpr std::chrono::milliseconds between_signal_checks{20};

// Each Python thread has one. It lasts, because its OpenMP threads take time to start.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (process_ == getpid()) give({});
  }

  std::future<void> start(std::packaged_task<void()> task) {
    if (process_ != getpid()) {  // A fork leaves the thread behind, and its queue unusable.
      queue_ = new Queue;
      std::thread(serve, queue_).detach();
      process_ = getpid();
    }
    std::future<void> done = task.get_future();
    give(std::move(task));
    return done;
  }

 private:
  struct Queue {
    std::mutex mutex;
    std::condition_variable has_task;
    std::optional<std::packaged_task<void()>> task;  // An empty task ends the thread.
  };

  static void serve(Queue* own) {
    const std::unique_ptr<Queue> queue(own);
    while (true) {
      std::unique_lock lock(queue->mutex);
      queue->has_task.wait(lock, [&] { return queue->task.has_value(); });
      std::packaged_task<void()> task = std::move(*queue->task);
      queue->task.reset();
      lock.unlock();
      if (!task.valid()) return;
      task();
    }
  }

  void give(std::packaged_task<void()> task) {
    const std::scoped_lock lock(queue_->mutex);
    queue_->task = std::move(task);
    queue_->has_task.notify_one();
  }

  Queue* queue_ = nullptr;  // The thread owns it.
  pid_t process_ = 0;
};

// The calling thread has given up the GIL for as long as this lasts.
class SignalWatch {
 public:
  SignalWatch() = default;
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() { take_gil(); }

  // From any thread, but only the calling one can run the handlers.
  bool should_stop() {
    if (std::this_thread::get_id() == caller_ && !is_stopped_ && Clock::now() >= next_check_)
      check();
    return is_stopped_.load(std::memory_order_relaxed);
  }

  void rethrow_raised() {
    take_gil();
    if (raised_) throw std::move(*raised_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void check() {
    take_gil();
    if (PyErr_CheckSignals() != 0) raised_.emplace();
    python_ = PyEval_SaveThread();
    is_stopped_ = raised_.has_value();
    next_check_ = Clock::now() + between_signal_checks;
  }

  void take_gil() {
    try {
      if (python_ != nullptr) PyEval_RestoreThread(std::exchange(python_, nullptr));
    } catch (abi::__forced_unwind&) {
      // Python is exiting and ends a daemon thread, whose stack the work may still be using.
      while (true) pause();
    }
  }

  const std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_check_ = Clock::now() + between_signal_checks;
  std::atomic<bool> is_stopped_ = false;
  std::optional<nanobind::python_error> raised_;
  PyThreadState* python_ = PyEval_SaveThread();
};

}  // namespace

Duration duration_of(double seconds) {
  return std::chrono::duration<double>(seconds) < between_signal_checks ? Duration::Brief
                                                                        : Duration::Long;
}

void run_interruptibly(FunctionRef<void(const Monitor&)> work, Duration expected) {
  thread_local Worker worker;
  SignalWatch watch;
  const Monitor monitor{.should_stop = [&] { return watch.should_stop(); }};
  if (expected == Duration::Brief && InCallback::depth == 0) {
    work(monitor);
    return watch.rethrow_raised();
  }
  std::future<void> done = worker.start(std::packaged_task<void()>([&] { work(monitor); }));
  while (done.wait_for(between_signal_checks) != std::future_status::ready) watch.should_stop();
  watch.rethrow_raised();
  done.get();
}

}  // namespace qrcuda::python
