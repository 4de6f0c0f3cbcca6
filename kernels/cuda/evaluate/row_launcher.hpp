#pragma once

#include <map>
#include <tuple>

#include "kernels/cuda/evaluate/term_tables.hpp"

namespace qrcuda::gpu {

// A batch's tables on the device, and the launches that evaluate them.
class RowLauncher {
 public:
  // In device memory, one stretch per vector. What is null is not wanted; slopes need sizes.
  struct Buffers {
    double *points, *residuals, *sizes = nullptr, *jacobians = nullptr;
    // For interleaved vectors; see device::Pass.
    int lane_bits = 0;
    long long bundle_stride = 0;
    const int* bundles = nullptr;
    int most_vectors = 0;  // Those that `bundles` chooses from.
  };

  RowLauncher(const Batch& batch, const Kernels& kernels, Launch mode, CUstream stream);

  // The numbers that it will allocate for each vector.
  static size_t scratch_estimate(const Batch& batch, const Kernels& kernels);

  const int* block_of_row() const { return whole_.block_of_row(); }
  const unsigned char* active() const { return active_.device(); }

  // Both only queue their work.
  void set_active(const Flags& active) { active_.upload(active, stream_); }
  void evaluate(const Buffers& buffers, int vectors);

 private:
  void add_side_streams(const FormTables& tables, Index stage);
  void make_room(bool with_jacobian, size_t vectors);
  void issue(const Buffers& buffers, int vectors);
  void launch_forms(std::span<const FormTables::Stretch> stretches, device::Pass pass, int vectors);
  void launch_split(const TermTables& split, const device::Pass& whole, int vectors,
                    int most_vectors);
  Graph capture(const Buffers& buffers, int vectors);

  const Batch& batch_;
  const Kernels& kernels_;
  Launch mode_;
  CUstream stream_;
  FormTables whole_;
  std::map<Index, TermTables> split_;  // By stage.
  CUfunction add_up_terms_ = nullptr, join_terms_ = nullptr;
  DeviceArray<double> scratch_;
  size_t scratch_size_ = 0;
  MirroredArray<unsigned char> active_;

  std::vector<Stream> side_streams_;
  Event event_;
  std::map<std::tuple<double*, double*, double*, int>, Graph> graphs_;
};

}  // namespace qrcuda::gpu
