#pragma once

#include "kernels/cuda/host_rows.hpp"
#include "kernels/cuda/row_launcher.hpp"
#include "kernels/cuda/search_layout.hpp"

namespace qrcuda::gpu {

// The line search on the device: it forms a round's candidates, evaluates them together, and moves
// the point. Only the choices, with their norms, come back.
class DeviceSearch {
 public:
  struct Parts {
    const Kernels& kernels;
    RowLauncher& rows;
    HostRows& host_rows;
    double* point;  // On the device.
    CUstream stream;
  };

  DeviceSearch(const Batch& batch, int most_candidates, const Parts& parts);

  void set_bounds(const Box& box);
  // Only queues the copies.
  void set_direction(std::span<const double> direction, std::span<const double> weights);
  void run(const Flags& active, Round round, std::span<const StepGoal> goals,
           std::span<StepChoice> choices);

 private:
  void plan_chunks(const Batch& batch);
  void launch_over(CUfunction kernel, size_t items, int vectors) const;

  Parts parts_;
  MirroredArray<double> direction_, weights_, host_residuals_;
  MirroredArray<StepGoal> goals_;
  MirroredArray<StepChoice> choices_;
  DeviceArray<double> lower_, upper_, candidates_, residuals_, partial_norms_;
  DeviceArray<int> host_rows_, chunk_start_;
  DeviceArray<device::Chunk> chunks_;
  size_t chunk_count_ = 0;
  device::Search argument_{};
};

}  // namespace qrcuda::gpu
