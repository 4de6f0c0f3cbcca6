#pragma once

#include "codegen/device_layout.hpp"
#include "kernels/cuda/compile/kernels.hpp"

namespace qrcuda::gpu {

// The device's tables for some groups of a batch, each of which has a kernel.
class FormTables {
 public:
  // Tiles that one launch covers.
  struct Stretch {
    int unit, first_tile, tiles;
  };

  FormTables(const Batch& batch, std::vector<const Group*> groups, const Kernels& kernels,
             CUstream stream);

  const int* block_of_row() const { return block_of_row_.data(); }
  device::Pass with_tables(device::Pass pass) const;
  // They may run at the same time.
  std::span<const Stretch> launches_of(size_t stage) const {
    return stage < stages_.size() ? stages_[stage] : std::span<const Stretch>{};
  }

 private:
  void upload(const Batch& batch, std::span<const Group* const> own, const Kernels& kernels,
              CUstream stream);
  // Returns the group of each tile.
  std::vector<int> plan_launches(const Batch& batch, std::span<const Group* const> own,
                                 const Kernels& kernels, std::vector<device::Group>& groups);

  std::vector<std::vector<Stretch>> stages_;
  DeviceArray<int> indices_, group_of_tile_, block_of_row_;
  DeviceArray<double> numbers_, tables_;
  DeviceArray<device::Group> groups_;
};

}  // namespace qrcuda::gpu
