#include "hosts/python/native/worker.hpp"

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

// It lasts, because its OpenMP threads take time to start.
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

// One of the calling thread's workers. It needs more than one if a callback itself solves.
class IdleWorker {
 public:
  IdleWorker() : worker_(busy < workers.size() ? workers[busy] : workers.emplace_back()) { ++busy; }
  IdleWorker(const IdleWorker&) = delete;
  IdleWorker& operator=(const IdleWorker&) = delete;
  ~IdleWorker() { --busy; }

  Worker* operator->() const { return &worker_; }

 private:
  static inline thread_local std::deque<Worker> workers;
  static inline thread_local size_t busy = 0;
  Worker& worker_;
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

  void answer(Mailbox::Letter& letter) {
    if (!is_stopped_) run_python(letter.call);
    letter.answered.set_value();
  }

  void rethrow_raised() {
    take_gil();
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void check() {
    run_python([] {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    });
    next_check_ = Clock::now() + between_signal_checks;
  }

  void run_python(FunctionRef<void()> call) {
    take_gil();
    try {
      call();
    } catch (const std::exception&) {
      raised_ = std::current_exception();
      is_stopped_ = true;
    } catch (abi::__forced_unwind&) {
      sleep_forever();
    }
    python_ = PyEval_SaveThread();
  }

  // Python is exiting and ends a daemon thread, whose stack the work may still be using.
  [[noreturn]] static void sleep_forever() {
    while (true) pause();
  }

  void take_gil() {
    try {
      if (python_ != nullptr) PyEval_RestoreThread(std::exchange(python_, nullptr));
    } catch (abi::__forced_unwind&) {
      sleep_forever();
    }
  }

  const std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_check_ = Clock::now() + between_signal_checks;
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr raised_;
  PyThreadState* python_ = PyEval_SaveThread();
};

}  // namespace

Duration duration_of(double seconds) {
  return std::chrono::duration<double>(seconds) < between_signal_checks ? Duration::Brief
                                                                        : Duration::Long;
}

void run_interruptibly(FunctionRef<void(const Monitor&)> work, Mailbox& mailbox,
                       Duration expected) {
  SignalWatch watch;
  const Monitor monitor{.should_stop = [&] { return watch.should_stop(); }};
  if (expected == Duration::Brief) {
    work(monitor);
    return watch.rethrow_raised();
  }
  const IdleWorker worker;
  bool is_over = false;
  std::future<void> done = worker->start(std::packaged_task<void()>([&] {
    const auto finish = [&](bool* flag) { mailbox.finish(*flag); };
    const std::unique_ptr<bool, decltype(finish)> finisher(&is_over, finish);
    work(monitor);
  }));
  for (std::optional<Mailbox::Letter> letter;
       mailbox.wait(is_over, between_signal_checks, letter);) {
    if (letter) watch.answer(*letter);
    watch.should_stop();
  }
  done.wait();
  watch.rethrow_raised();
  done.get();
}

}  // namespace qrcuda::python
