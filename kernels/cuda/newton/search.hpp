#pragma once

#include "kernels/cuda/evaluate/host_rows.hpp"
#include "kernels/cuda/evaluate/row_launcher.hpp"
#include "kernels/cuda/newton/search_layout.hpp"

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
  // Only queues the copies. The stretches of other blocks stay as they are.
  void set_direction(const Flags& blocks, std::span<const double> direction,
                     std::span<const double> weights);
  // For whoever finds the direction on the device, and then calls note_direction().
  double* direction() const { return direction_.device(); }
  double* weights() const { return weights_.device(); }
  void note_direction() { host_is_behind_ = true; }
  std::span<const double> direction_on_host() {
    update_host();
    return direction_.host();
  }

  // The most candidates, up to `most`, that cost little more than one.
  int saturation_point(int most);
  void run(const Flags& active, Round round, std::span<const StepGoal> goals,
           std::span<StepChoice> choices);

 private:
  void update_host();
  void launch_over(CUfunction kernel, size_t items, int vectors) const;

  const Batch& batch_;
  Parts parts_;
  MirroredArray<double> direction_, weights_, host_residuals_;
  MirroredArray<StepGoal> goals_;
  MirroredArray<StepChoice> choices_;
  DeviceArray<double> lower_, upper_, candidates_, residuals_, partial_norms_;
  DeviceArray<int> host_rows_, chunk_start_;
  DeviceArray<device::Chunk> chunks_;
  size_t chunk_count_ = 0;
  bool host_is_behind_ = false;
  device::Search argument_{};
};

}  // namespace qrcuda::gpu
