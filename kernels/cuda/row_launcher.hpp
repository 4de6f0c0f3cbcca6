#pragma once

#include <map>
#include <tuple>

#include "codegen/device_layout.hpp"
#include "kernels/cuda/kernels.hpp"

namespace qrcuda::gpu {

// A batch's tables on the device, and the launches that evaluate them.
class RowLauncher {
 public:
  // In device memory, one stretch per vector. Without `jacobians`, only residuals are computed.
  struct Buffers {
    double *points, *residuals, *sizes = nullptr, *jacobians = nullptr;
    // For interleaved vectors; see device::Pass.
    int lane_bits = 0;
    long long bundle_stride = 0;
    const int* bundles = nullptr;
  };

  RowLauncher(const Batch& batch, const Kernels& kernels, Launch mode, CUstream stream);

  const int* block_of_row() const { return block_of_row_.data(); }
  const unsigned char* active() const { return active_.device(); }

  // Both only queue their work.
  void set_active(const Flags& active) { active_.upload(active, stream_); }
  void evaluate(const Buffers& buffers, int vectors);

 private:
  // Tiles that one launch covers.
  struct Stretch {
    int unit, first_tile, tiles;
  };

  void upload_tables();
  void plan_launches(std::vector<device::Group>& groups);
  void issue(const Buffers& buffers, int vectors);
  Graph capture(const Buffers& buffers, int vectors);

  const Batch& batch_;
  const Kernels& kernels_;
  Launch mode_;
  CUstream stream_;
  std::vector<const Group*> own_groups_;
  std::vector<std::vector<Stretch>> stages_;

  DeviceArray<int> indices_, group_of_tile_, block_of_row_;
  DeviceArray<double> numbers_;
  DeviceArray<device::Group> groups_;
  MirroredArray<unsigned char> active_;

  std::vector<Stream> side_streams_;
  Event event_;
  std::map<std::tuple<double*, double*, int>, Graph> graphs_;
};

}  // namespace qrcuda::gpu
