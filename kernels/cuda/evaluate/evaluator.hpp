#pragma once

#include "kernels/cuda/linear/device_directions.hpp"
#include "kernels/cuda/newton/search.hpp"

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
  RowValues linearize(const Flags& active) override;
  // On the CPU, so that a root is confirmed by other code than found it.
  std::span<const double> residuals_at(std::span<double> point, const Flags& active) override;
  void set_direction(std::span<const double> direction, std::span<const double> weights) override;
  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override;

  // The calls below need the context to be current.
  const Context& context() const { return context_; }

  // The parts of linearize(). The first waits for the device; the last gives it the CPU's rows.
  void evaluate(const Flags& active);
  RowValues download();
  void complete_on_device();

  DeviceDirections::Parts parts() const;
  void note_direction_on_device() { search_.note_direction(); }
  std::span<const double> direction() { return search_.direction_on_host(); }
  void set_direction(const Flags& blocks, std::span<const double> direction,
                     std::span<const double> weights);
  int saturation_point(int most) { return search_.saturation_point(most); }
  // Waits for the device, so that what it uses can be freed.
  void finish() noexcept { cuStreamSynchronize(stream_.get()); }

 private:
  // Numbers of the CPU's rows, on their way to their places on the device.
  struct Parcel {
    Parcel(const std::vector<Index>& at, CUstream stream)
        : places(at), device_places(at, stream), values(at.size()) {}

    std::vector<Index> places;
    DeviceArray<int> device_places;
    MirroredArray<double> values;
  };

  void send(Parcel& parcel, const MirroredArray<double>& array);

  std::optional<CurrentContext> closing_;
  const Batch& batch_;
  const Kernels& kernels_;
  const Context& context_;
  const Box& box_;
  cpu::CpuBackend& cpu_;
  std::unique_ptr<Evaluator> on_cpu_;
  Stream stream_;
  MirroredArray<double> point_, residual_, size_, jacobian_;
  RowLauncher rows_;
  HostRows host_rows_;
  DeviceSearch search_;
  std::vector<Parcel> parcels_;  // For the residuals, sizes and Jacobian.
};

}  // namespace qrcuda::gpu
