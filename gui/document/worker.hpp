#pragma once

#include <glibmm/dispatcher.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace qrcuda::gui {

// A thread that does all slow work, in order, so that the window never waits.
class Worker {
 public:
  using Task = std::function<void()>;

  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Waits for the task at hand, and drops the others.
  ~Worker();

  // The task must not throw.
  void submit(Task task);
  // From a task: has the main thread run `reply`.
  void post(Task reply);

 private:
  void work();
  void deliver();

  Glib::Dispatcher dispatcher_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_, replies_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace qrcuda::gui
