#include "plugin/ascend/sliced_solve.hpp"

namespace qrcuda::adapter {

SlicedSolve::SlicedSolve(plugin::Solver& solver, State& state, plugin::Controls controls) {
  controls.monitor = {
      [this, host_stops = controls.monitor.should_stop] { return cancelled_ || host_stops(); },
      [this](const Progress& progress) { pause(progress); }, true};
  work_ = std::packaged_task<Report()>(
      [&solver, &state, controls] { return solver.solve(state, controls); });
  report_ = work_.get_future();
}

SlicedSolve::~SlicedSolve() {
  if (!thread_.joinable()) return;
  cancelled_ = true;
  give(Turn::Solver);
  thread_.join();
}

std::optional<Report> SlicedSolve::advance() {
  slice_ = {};
  give(Turn::Solver);
  if (!thread_.joinable()) {
    thread_ = std::thread([this] {
      work_();
      give(Turn::Done);
    });
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ != Turn::Solver; });
  if (turn_ == Turn::Host) return std::nullopt;
  return report_.get();
}

void SlicedSolve::give(Turn turn) {
  const std::scoped_lock lock(mutex_);
  turn_ = turn;
  changed_.notify_all();
}

void SlicedSolve::pause(const Progress& progress) {
  constexpr double slice_seconds = 0.1;
  progress_ = progress;
  if (cancelled_ || slice_.seconds() < slice_seconds) return;
  give(Turn::Host);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == Turn::Solver || cancelled_; });
}

}  // namespace qrcuda::adapter
