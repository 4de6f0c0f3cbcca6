#pragma once

#include <nlohmann/json.hpp>

#include "kernels/cpu/backend.hpp"
#include "solver/blocks/analysis.hpp"
#include "solver/newton/workspace.hpp"

namespace qrcuda::measure {

using Json = nlohmann::ordered_json;

// A whole model as one batch, to be evaluated at several points near the present one. Every timing
// ends with a comparison against the reference evaluator, and throws if they differ.
class Passes {
 public:
  // Throws InputError if the model is not square.
  Passes(const System& system, const State& state, const Options& options, const Monitor& monitor);

  Timing on_host(RowKernels& kernels, int vectors, bool with_jacobian);
  Timing on_reference(int vectors, bool with_jacobian);
  Timing on_cpu(int threads, int vectors, bool with_jacobian);
  gpu::PassTimes on_gpu(gpu::DeviceBackend& device, int vectors, bool with_jacobian, int turns = 1);
  // Null, with a note, if the options leave the choice open and there is no GPU to use.
  std::unique_ptr<gpu::DeviceBackend> open_gpu(gpu::Launch launch);

  // The least that a residual pass has to read and write.
  double bytes_per_pass() const;
  // What every benchmark reports: the model, the hardware, the worst difference and the notes.
  Json describe(const gpu::DeviceBackend* device) const;

  const Analysis analysis;
  Workspace work;
  const Batch batch;
  cpu::CpuBackend cpu;

 private:
  std::vector<double> points(int vectors) const;
  void check(std::span<const double> points, const gpu::PassOutputs& got, int vectors);

  double worst_difference_ = 0;
  std::vector<std::string> notes_;
};

Json json_of(const Timing& timing);

}  // namespace qrcuda::measure
