#include "hosts/python/native/mailbox.hpp"

#include <nanobind/nanobind.h>

namespace qrcuda::python {

void Mailbox::ask(FunctionRef<void()> call) {
  if (PyGILState_Check() != 0) return call();  // Nobody is waiting, as no work was handed over.
  std::unique_lock lock(mutex_);
  letters_.push_back({call, {}});
  const std::future<void> answered = letters_.back().answered.get_future();
  lock.unlock();
  has_news_.notify_all();
  answered.wait();
}

void Mailbox::finish(bool& is_over) {
  const std::scoped_lock lock(mutex_);
  is_over = true;
  has_news_.notify_all();
}

bool Mailbox::wait(const bool& is_over, std::chrono::milliseconds longest,
                   std::optional<Letter>& letter) {
  std::unique_lock lock(mutex_);
  letter.reset();
  has_news_.wait_for(lock, longest, [&] { return is_over || !letters_.empty(); });
  if (is_over) return false;
  if (!letters_.empty()) {
    letter = std::move(letters_.front());
    letters_.pop_front();
  }
  return true;
}

}  // namespace qrcuda::python
