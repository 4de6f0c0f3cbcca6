#pragma once

#include "kernels/cpu/backend.hpp"
#include "solver/blocks/placement.hpp"
#include "solver/newton/newton.hpp"

namespace qrcuda {

// Independent blocks of several equations, solved together on the CPU or the GPU. Its tables,
// orderings and pivots serve every later solve with the same analysis.
class Job {
 public:
  Job(std::vector<Index> of, const Schedule& schedule, BatchPacker& packer, bool is_large);

  struct Result {
    NewtonResult newton;
    Effort effort;
    bool ended_on_gpu = false;
    Index rows_left_to_cpu = 0;  // Of a job on the GPU.
    double seconds = 0;
  };
  Result run(Workspace& work, cpu::CpuBackend& cpu, Placement& placement);

  const std::vector<Index> blocks;
  const Batch batch;
  // Its intermediates are assigned on the device, where a callback could neither read nor set them.
  const bool is_tied_to_host;
  const bool suits_gpu;

 private:
  // One of the two places, and the least time that an iteration has taken there.
  struct Side {
    std::unique_ptr<Stepper> stepper;
    double iteration_seconds = infinity;
  };

  Result iterate(Workspace& work, cpu::CpuBackend& cpu, Placement& placement);
  Side& choose_side(const Workspace& work, cpu::CpuBackend& cpu, Placement& placement);
  Index rows_left_to_cpu() const;

  Box box_;
  std::shared_ptr<gpu::DeviceBackend> device_;
  Side on_cpu_, on_gpu_;
  int gpu_iterations_ = 0;
};

}  // namespace qrcuda
