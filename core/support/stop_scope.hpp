#pragma once

#include <functional>
#include <utility>

namespace qrcuda {

// While one lasts, work deep in this thread, and in its parallel loops, can ask whether to give up.
class StopScope {
 public:
  using Test = std::function<bool()>;

  explicit StopScope(const Test* test) : outer_(std::exchange(current(), test)) {}
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope() { current() = outer_; }

  static const Test*& current() {
    thread_local const Test* test = nullptr;
    return test;
  }

 private:
  const Test* outer_;
};

inline bool stop_is_requested() {
  return StopScope::current() != nullptr && (*StopScope::current())();
}

}  // namespace qrcuda
