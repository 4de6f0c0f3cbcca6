#include "python/native/worker.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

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

bool wait_without_gil(const std::future<void>& done) {
  PyThreadState* python = PyEval_SaveThread();
  const bool is_done = done.wait_for(between_signal_checks) == std::future_status::ready;
  try {
    PyEval_RestoreThread(python);
  } catch (abi::__forced_unwind&) {
    // Python is exiting and ends a daemon thread, whose stack the work may still be using.
    while (true) pause();
  }
  return is_done;
}

}  // namespace

void run_interruptibly(FunctionRef<void(const Monitor&)> work) {
  thread_local Worker worker;
  std::atomic<bool> is_stopped = false;
  const Monitor monitor{.should_stop = [&] { return is_stopped.load(std::memory_order_relaxed); }};
  std::future<void> done = worker.start(std::packaged_task<void()>([&] { work(monitor); }));
  std::optional<nanobind::python_error> raised;
  while (!wait_without_gil(done)) {
    if (raised || PyErr_CheckSignals() == 0) continue;
    raised.emplace();
    is_stopped = true;
  }
  if (raised) throw std::move(*raised);
  done.get();
}

}  // namespace qrcuda::python
