#include "kernels/cuda/newton/stepper.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/support/module.hpp"
#include "core/support/parallel.hpp"
#include "kernels/cuda/cost_model.hpp"
#include "kernels/probe.hpp"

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
        on_host_(batch, box,
                 std::make_unique<DeviceEvaluator>(batch, box, round_size_, environment),
                 stepping.method),
        evaluator_(static_cast<DeviceEvaluator&>(*on_host_.evaluator)),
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
    on_host_.forget_counts();
    effort_ = {};
  }

  int determinant_sign(Index block) override {
    return was_on_host_[block] != 0 ? on_host_.solver_of(block).determinant_sign() : 0;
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
    was_on_host_ = for_host;
    // A singular or undefined Jacobian is no fault of the device, and reads as it does on the CPU.
    for (Index block = 0; block < block_count(); ++block) {
      if (for_device[block] != 0 && directions[block].quality == linear::Quality::Exact) {
        on_device_->blame(block, effort_);
      }
    }
  }

  // The device lends its factors, and the host does the rest.
  void probe(const Flags& active, double level, std::span<double> error_ratios) override {
    const CurrentContext current(evaluator_.context());
    const ScopedTimer timer(effort_.evaluate_seconds);
    on_host_.at = evaluator_.download();
    std::ranges::copy(evaluator_.direction(), on_host_.direction.begin());
    Flags for_device = active;
    for (Index block = 0; block < block_count(); ++block) {
      if (was_on_host_[block] != 0) for_device[block] = 0;
      if (for_device[block] != 0) on_host_.scale(block);
    }
    const auto solve = [&](Probe& probe) {
      if (any(for_device)) solve_on_device(for_device, probe);
      for (Index block = 0; block < block_count(); ++block) {
        if (active[block] > for_device[block])
          on_host_.solve_again(block, probe.targets, probe.shift);
      }
    };
    probe_blocks(on_host_, active, level, solve, error_ratios);
  }

  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override {
    const ScopedTimer timer(effort_.evaluate_seconds);
    evaluator_.try_steps(active, round, goals, choices);
  }

  Effort effort() const override {
    Effort effort = effort_;
    on_host_.count_factorizations(effort.factorizations);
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

  void solve_on_device(const Flags& blocks, Probe& probe) {
    on_device_->solve_again(blocks, probe.targets, effort_);
    evaluator_.note_direction_on_device();
    std::ranges::copy(evaluator_.direction(), probe.shift.begin());
    evaluator_.set_direction(blocks, on_host_.direction, on_host_.scales.weight);
  }

  void find_on_host(const Flags& blocks, std::span<Direction> directions) {
    on_host_.at = evaluator_.download();
    const int threads = threads_for(20 * size_t(batch_.entry_count()), stepping_.threads);
    parallel_for(blocks.size(), threads, [&](size_t block) {
      if (blocks[block] == 0) return;
      const Stopwatch clock;
      const auto number = static_cast<Index>(block);
      directions[block] = on_host_.find_direction(number, on_host_.scale(number));
      costs_[block].host_seconds += costs_[block].last_host_seconds = clock.seconds();
    });
    evaluator_.set_direction(blocks, on_host_.direction, on_host_.scales.weight);
  }

  std::optional<CurrentContext> closing_;
  const Batch& batch_;
  const Box& box_;
  Stepping stepping_;
  int round_size_;
  Linearization on_host_;
  DeviceEvaluator& evaluator_;
  std::unique_ptr<DeviceDirections> on_device_;
  std::vector<BlockCosts> costs_;
  Flags is_assigned_;
  Flags was_on_host_;  // In the last iteration.
  Effort effort_;
};

}  // namespace

std::unique_ptr<Stepper> make_device_stepper(const Batch& batch, const Box& box,
                                             const Stepping& stepping,
                                             const DeviceEvaluator::Environment& environment) {
  return std::make_unique<DeviceStepper>(batch, box, stepping, environment);
}

}  // namespace qrcuda::gpu
