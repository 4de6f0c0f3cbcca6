#pragma once

#include <atomic>
#include <condition_variable>
#include <future>

#include "core/support/stopwatch.hpp"
#include "plugin/host/solver.hpp"

namespace qrcuda::adapter {

// A solve that runs a slice at a time, so that a GUI can show its progress and give it up. It has
// a thread of its own, but calls back into its host only while advance() waits for it.
class SlicedSolve {
 public:
  // The solver and state must outlive it.
  SlicedSolve(plugin::Solver& solver, State& state, plugin::Controls controls);
  SlicedSolve(const SlicedSolve&) = delete;
  SlicedSolve& operator=(const SlicedSolve&) = delete;
  ~SlicedSolve();

  // Returns the report once there is one, or throws what the solver threw.
  std::optional<Report> advance();
  // Its values last until the next advance().
  const Progress& progress() const { return progress_; }

 private:
  enum class Turn { Host, Solver, Done };

  void give(Turn turn);
  void pause(const Progress& progress);

  std::mutex mutex_;
  std::condition_variable changed_;
  Turn turn_ = Turn::Host;
  std::atomic<bool> cancelled_ = false;
  Stopwatch slice_;
  Progress progress_;
  std::packaged_task<Report()> work_;
  std::future<Report> report_;
  std::thread thread_;
};

}  // namespace qrcuda::adapter
