#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>

#include "core/support/function_ref.hpp"

namespace qrcuda::python {

// Brings calls of Python from the threads of some work to the thread that waits for that work.
// Python's functions may depend on their thread, as a context variable or a database does.
class Mailbox {
 public:
  struct Letter {
    FunctionRef<void()> call;
    std::promise<void> answered;
  };

  // Has `call` made with the GIL. If it throws, the work is stopped and later calls are left out.
  void ask(FunctionRef<void()> call);
  void finish(bool& is_over);

  // For the waiting thread. `letter` stays empty if none came in time. Returns whether the work
  // goes on.
  bool wait(const bool& is_over, std::chrono::milliseconds longest, std::optional<Letter>& letter);

  bool has_senders = false;
  // It advances whenever Python's own code may have changed what its functions give.
  std::uint64_t epoch = 0;

 private:
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Letter> letters_;
};

}  // namespace qrcuda::python
