#pragma once

#include <deque>
#include <utility>

#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/scenario_engine.hpp"
#include "solver/parametric/launch.hpp"

namespace qrcuda::parametric {

// The engines of a sweep, and a thread for each: one per CPU thread, or one per stream on a GPU.
class EnginePool {
 public:
  // Starts the GPU if it is demanded, which may throw gpu::Error, or if the sweep is worth it.
  EnginePool(Study& study, cpu::CpuBackend& cpu, std::vector<std::string>& notes);

  const scenarios::Plan& plan() const { return plan_; }
  void use(scenarios::Elimination elimination);
  bool is_ready() const { return !engines_.empty(); }
  bool is_on_gpu() const { return device_ != nullptr; }
  // How many scenarios keep it busy.
  int chunk() const;
  scenarios::Work work() const;
  // Its steps at once.
  size_t lanes() const;

  void take(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted);
  std::vector<Straggler> take(std::span<const Flock> flocks, const Scenarios& scenarios);
  // The point of a row that the first engine has solved since the last call; or empty.
  std::vector<double> take_sample() { return std::exchange(launchers_.front().sample, {}); }

 private:
  void start_gpu();
  void leave_gpu(std::string_view reason);
  void make_engines();
  void drop_engines();
  void on_any_engines(FunctionRef<void()> work);
  int threads_for_rows(size_t rows) const;
  void share_out(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted);

  Study& study_;
  std::vector<std::string>& notes_;
  int threads_;
  std::unique_ptr<gpu::DeviceBackend> device_;
  scenarios::Plan plan_;
  cpu::ScenarioPasses passes_;
  std::vector<std::unique_ptr<scenarios::Engine>> engines_;
  std::deque<Launcher> launchers_;  // One for each.
  scenarios::Work earlier_work_;    // Of engines that are gone.
};

}  // namespace qrcuda::parametric
