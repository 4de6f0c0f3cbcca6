#include "kernels/cuda/stepper.hpp"

#include <fmt/core.h>

#include <utility>

#include "kernels/cuda/cost_model.hpp"
#include "kernels/host_stepper.hpp"
#include "support/module.hpp"
#include "support/parallel.hpp"

namespace qrcuda::gpu {
namespace {

constexpr int most_candidates = 32;

bool any(const Flags& flags) { return std::ranges::find(flags, 1) != flags.end(); }

int candidates_for(const Batch& batch, const Stepping& stepping) {
  // No device has this many idle threads.
  constexpr Index saturated_rows = 1 << 21;
  if (!stepping.sizes_own_rounds) return stepping.candidates;
  return std::clamp(saturated_rows / batch.size(), 1, most_candidates);
}

class DeviceStepper : public Stepper {
 public:
  DeviceStepper(const Batch& batch, const Box& box, const Stepping& stepping,
                const DeviceEvaluator::Environment& environment)
      : batch_(batch),
        box_(box),
        stepping_(stepping),
        round_size_(candidates_for(batch, stepping)),
        evaluator_(batch, box, round_size_, environment),
        is_assigned_(batch.block_count(), 0) {
    std::map<Index, Index> alike;
    for (Index block = 0; block < block_count(); ++block) ++alike[size_of(block)];
    for (Index block = 0; block < block_count(); ++block) {
      costs_.push_back({size_of(block), alike[size_of(block)]});
    }
  }
  DeviceStepper(const DeviceStepper&) = delete;
  DeviceStepper& operator=(const DeviceStepper&) = delete;
  ~DeviceStepper() override {
    closing_.emplace(evaluator_.context());
    evaluator_.finish();
  }

  Index block_count() const override { return batch_.block_count(); }
  bool is_on_gpu() const override { return true; }
  std::span<const double> point() override { return evaluator_.point(); }
  int round_size() const override { return round_size_; }

  void start(std::span<const double> point) override {
    const CurrentContext current(evaluator_.context());
    evaluator_.set_point(point);
    if (std::exchange(stepping_.sizes_own_rounds, false)) {
      round_size_ = evaluator_.saturation_point(round_size_);
    }
    if (on_device_) on_device_->set_box(box_);
    if (on_host_) on_host_->forget_counts();
    effort_ = {};
  }

  void find_directions(const Flags& active, std::span<Direction> directions) override {
    const CurrentContext current(evaluator_.context());
    {
      const ScopedTimer timer(effort_.evaluate_seconds);
      evaluator_.evaluate(active);
    }
    const ScopedTimer timer(effort_.factor_seconds);
    assign_blocks();
    Flags for_device(active.size(), 0);
    Flags for_host = active;
    for (Index block = 0; on_device_ && block < block_count(); ++block) {
      if (on_device_->has(block)) std::swap(for_device[block], for_host[block]);
    }
    if (any(for_device)) {
      evaluator_.complete_on_device();
      on_device_->find(for_device, directions, effort_);
      evaluator_.note_direction_on_device();
      std::ranges::transform(for_host, for_device, for_host.begin(), std::bit_or<>());
    }
    if (any(for_host)) find_on_host(for_host, directions);
    // A singular or undefined Jacobian is no fault of the device, and reads as it does on the CPU.
    for (Index block = 0; block < block_count(); ++block) {
      if (for_device[block] != 0 && directions[block].quality == linear::Quality::Exact) {
        on_device_->blame(block, effort_);
      }
    }
  }

  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override {
    const ScopedTimer timer(effort_.evaluate_seconds);
    evaluator_.try_steps(active, round, goals, choices);
  }

  Effort effort() const override {
    Effort effort = effort_;
    if (on_host_) on_host_->count_factorizations(effort.factorizations);
    return effort;
  }

 private:
  Index size_of(Index block) const {
    return batch_.block_start[block + 1] - batch_.block_start[block];
  }

  void assign_blocks() {
    std::map<Index, std::vector<Index>> dense;
    for (Index block = 0; block < block_count(); ++block) {
      if (is_assigned_[block] != 0) continue;
      const DeviceLinear method = choose_linear(costs_[block], stepping_, QRCUDA_HAS_CUDSS != 0);
      if (method == DeviceLinear::Host || !load_device_directions()) continue;
      is_assigned_[block] = 1;
      method == DeviceLinear::BatchedQr ? dense[size_of(block)].push_back(block)
                                        : on_device_->assign({block}, method);
    }
    for (const auto& [size, blocks] : dense) on_device_->assign(blocks, DeviceLinear::BatchedQr);
  }

  bool load_device_directions() {
    if (on_device_) return true;
    try {
      const auto make = reinterpret_cast<decltype(&qrcuda_new_directions)>(
          module_symbol("libqrcuda_cuda_linear.so", "qrcuda_new_directions"));
      const DeviceDirections::Parts parts = evaluator_.parts();
      on_device_.reset(make(&parts));
      on_device_->set_box(box_);
    } catch (const std::runtime_error& error) {
      effort_.notes.insert(fmt::format("The CPU factors for the GPU: {}.", error.what()));
      on_device_.reset();
      stepping_.device_linear = DeviceLinear::Host;
    }
    return on_device_ != nullptr;
  }

  void find_on_host(const Flags& blocks, std::span<Direction> directions) {
    if (!on_host_) on_host_.emplace(batch_, box_, stepping_.method);
    const Linearization at = evaluator_.download();
    const int threads = threads_for(20 * size_t(batch_.entry_count()), stepping_.threads);
    parallel_for(blocks.size(), threads, [&](size_t block) {
      if (blocks[block] == 0) return;
      const Stopwatch clock;
      directions[block] = on_host_->find(at, static_cast<Index>(block));
      costs_[block].host_seconds += costs_[block].last_host_seconds = clock.seconds();
    });
    evaluator_.set_direction(blocks, on_host_->direction(), on_host_->weights());
  }

  std::optional<CurrentContext> closing_;
  const Batch& batch_;
  const Box& box_;
  Stepping stepping_;
  int round_size_;
  DeviceEvaluator evaluator_;
  std::optional<HostDirections> on_host_;
  std::unique_ptr<DeviceDirections> on_device_;
  std::vector<BlockCosts> costs_;
  Flags is_assigned_;
  Effort effort_;
};

}  // namespace

std::unique_ptr<Stepper> make_device_stepper(const Batch& batch, const Box& box,
                                             const Stepping& stepping,
                                             const DeviceEvaluator::Environment& environment) {
  return std::make_unique<DeviceStepper>(batch, box, stepping, environment);
}

}  // namespace qrcuda::gpu
