#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace qrcuda {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Adds its own lifetime to a total.
class ScopedTimer {
 public:
  explicit ScopedTimer(double& total) : total_(total) {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() { total_ += watch_.seconds(); }

 private:
  double& total_;
  Stopwatch watch_;
};

// Seconds, with the quartiles.
struct Timing {
  double median = 0, low = 0, high = 0;
};

inline Timing summarise(std::vector<double> times) {
  std::ranges::sort(times);
  const size_t last = times.size() - 1;
  return {times[times.size() / 2], times[last / 4], times[last - last / 4]};
}

// Repeats `work` after a run to warm up.
template <class Work>
Timing time_runs(const Work& work, double enough_seconds = 0.05) {
  constexpr size_t least_runs = 5;
  work();
  std::vector<double> times;
  for (const Stopwatch all; times.size() < least_runs || all.seconds() < enough_seconds;) {
    const Stopwatch one;
    work();
    times.push_back(one.seconds());
  }
  return summarise(std::move(times));
}

}  // namespace qrcuda
