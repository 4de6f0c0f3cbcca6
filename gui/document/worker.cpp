#include "gui/document/worker.hpp"

#include <utility>

namespace qrcuda::gui {

Worker::Worker() : thread_([this] { work(); }) {
  dispatcher_.connect([this] { deliver(); });
}

Worker::~Worker() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Worker::submit(Task task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

void Worker::post(Task reply) {
  const std::scoped_lock lock(mutex_);
  replies_.push_back(std::move(reply));
  if (replies_.size() == 1) dispatcher_.emit();
}

void Worker::work() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    changed_.wait(lock, [&] { return is_ending_ || !tasks_.empty(); });
    if (is_ending_) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void Worker::deliver() {
  std::unique_lock lock(mutex_);
  const std::deque<Task> replies = std::exchange(replies_, {});
  lock.unlock();
  for (const Task& reply : replies) reply();
}

}  // namespace qrcuda::gui
