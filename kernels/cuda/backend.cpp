#include <fmt/core.h>

#include "core/support/stopwatch.hpp"
#include "core/support/text.hpp"
#include "kernels/cuda/compile/compiler.hpp"
#include "kernels/cuda/devices.hpp"
#include "kernels/cuda/newton/scenario_engine.hpp"
#include "kernels/cuda/newton/stepper.hpp"
#include "kernels/cuda/timings.hpp"

namespace qrcuda::gpu {
namespace {

class CudaBackend : public DeviceBackend {
 public:
  CudaBackend(const System& system, const Settings& settings, const Device& device, int sharers,
              const std::atomic<bool>& cancel, const Stopwatch& since_start)
      : launch_(settings.launch),
        memory_share_(device.memory_bytes / sharers),
        startup_{.device_name = device.name},
        context_(device.number),
        current_(context_),
        kernels_(system, settings, device.capability, cancel, startup_),
        cpu_(system, 1) {
    startup_.seconds = since_start.seconds();
    current_.reset();
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  ~CudaBackend() override { current_.emplace(context_); }

  const Startup& startup() const override { return startup_; }
  bool runs_on_device(Index form) const override { return kernels_.has(form); }

  std::unique_ptr<Evaluator> make_evaluator(const Batch& batch, const Box& box,
                                            int most_candidates) override {
    const CurrentContext current(context_);
    return std::make_unique<DeviceEvaluator>(
        batch, box, most_candidates,
        DeviceEvaluator::Environment{context_, kernels_, cpu_, launch_});
  }

  std::unique_ptr<Stepper> make_stepper(const Batch& batch, const Box& box,
                                        const Stepping& stepping) override {
    const CurrentContext current(context_);
    return make_device_stepper(batch, box, stepping, {context_, kernels_, cpu_, launch_});
  }

  std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                          int most_scenarios) override {
    const CurrentContext current(context_);
    return gpu::make_scenario_engine(plan, most_scenarios, memory_share_, context_, kernels_);
  }

  PassTimes time_pass(const Batch& batch, std::span<const double> points, PassOutputs& outputs,
                      int turns) override {
    const CurrentContext current(context_);
    return gpu::time_pass(batch, kernels_, launch_, points, outputs, turns);
  }

  CopyRates time_copies() override {
    const CurrentContext current(context_);
    return gpu::time_copies();
  }

 private:
  Launch launch_;
  size_t memory_share_;  // Other processes of the sweep may not have claimed theirs yet.
  Startup startup_;
  Context context_;
  std::optional<CurrentContext> current_;  // While it is made and destroyed.
  Kernels kernels_;
  cpu::CpuBackend cpu_;
};

class CudaModule : public Module {
 public:
  std::vector<Device> test_devices() override {
    std::vector<Device> found = list_devices();
    for (Device& device : found) self_test(device);
    return found;
  }

  std::unique_ptr<DeviceBackend> open(const System& system, const Settings& settings,
                                      const std::atomic<bool>& cancel) override {
    const Stopwatch since_start;
    const std::vector<Device> found = list_devices();
    if (settings.device >= std::ssize(found)) {
      throw Error(fmt::format("there is no device {}; the driver reports {}", settings.device,
                              counted(found.size(), "device")));
    }
    const Device& device = found[(size_t(settings.device) + settings.local_rank) % found.size()];
    require_driver(device.driver_version, device.capability);
    const int count = static_cast<int>(found.size());
    const int sharers = (settings.local_ranks - 1 - settings.local_rank % count) / count + 1;
    return std::make_unique<CudaBackend>(system, settings, device, sharers, cancel, since_start);
  }
};

}  // namespace
}  // namespace qrcuda::gpu

extern "C" [[gnu::visibility("default")]] qrcuda::gpu::Module* qrcuda_cuda_module() {
  static qrcuda::gpu::CudaModule instance;
  return &instance;
}
