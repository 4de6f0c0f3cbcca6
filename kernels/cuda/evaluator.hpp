#pragma once

#include "kernels/cuda/search.hpp"

namespace qrcuda::gpu {

// Keeps a batch's point on the device. It may be used from any thread, one at a time.
class DeviceEvaluator : public Evaluator {
 public:
  struct Environment {
    const Context& context;
    const Kernels& kernels;
    cpu::CpuBackend& cpu;
    Launch launch;
  };

  // The context must be current.
  DeviceEvaluator(const Batch& batch, const Box& box, int most_candidates,
                  const Environment& environment);
  DeviceEvaluator(const DeviceEvaluator&) = delete;
  DeviceEvaluator& operator=(const DeviceEvaluator&) = delete;
  ~DeviceEvaluator() override;

  bool is_on_gpu() const override { return true; }
  void set_point(std::span<const double> point) override;
  std::span<const double> point() override;
  Linearization linearize(const Flags& active) override;
  void set_direction(std::span<const double> direction, std::span<const double> weights) override;
  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override;

 private:
  const Context& context_;
  const Box& box_;
  Stream stream_;
  MirroredArray<double> point_, residual_, size_, jacobian_;
  RowLauncher rows_;
  HostRows host_rows_;
  DeviceSearch search_;
};

}  // namespace qrcuda::gpu
