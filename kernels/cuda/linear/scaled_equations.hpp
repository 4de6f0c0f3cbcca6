#pragma once

#include "core/system/structure/buckets.hpp"
#include "kernels/cuda/linear/device_directions.hpp"
#include "kernels/cuda/linear/libraries.hpp"

namespace qrcuda::gpu {

// A batch's Newton equations on the device, scaled, and the checks of their solutions.
class ScaledEquations {
 public:
  using Measures = std::array<double, device::MeasureCount>;

  ScaledEquations(const DeviceDirections::Parts& parts, const StepKernels& kernels,
                  cusparseHandle_t sparse);

  void set_box(const Box& box);
  // The calls below work on these blocks.
  void choose(const Flags& blocks);
  void scale();
  void set_right_side(std::span<const double> values);
  void add_correction();
  // Updates the remainder and the direction, and waits.
  void measure();
  Measures measures_of(Index block) const;

  SparseBlock block(Index number) const;
  const DevicePattern& pattern() const { return pattern_; }
  const device::Step& arrays() const { return step_; }

 private:
  void upload_structure();

  const Batch& batch_;
  const StepKernels& kernels_;
  CUstream stream_;
  std::vector<Index> sorted_source_;
  linear::Matrix sorted_;
  DevicePattern pattern_;
  Tables tables_;
  std::vector<DeviceArray<double>> vectors_;
  std::vector<std::pair<const int*, int>> intermediates_;  // Rows, stage by stage.
  std::vector<int> chunk_start_;
  DeviceArray<double> nominal_, row_nominal_;
  MirroredArray<unsigned char> active_;
  std::optional<MirroredArray<double>> measures_;
  device::Step step_{};
  std::optional<Product> product_;
};

}  // namespace qrcuda::gpu
