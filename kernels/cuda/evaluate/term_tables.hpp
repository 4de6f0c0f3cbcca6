#pragma once

#include "kernels/cuda/evaluate/form_tables.hpp"
#include "kernels/cuda/evaluate/term_layout.hpp"
#include "kernels/terms/term_split.hpp"

namespace qrcuda::gpu {

// The device's tables for the split groups of one stage of a batch.
class TermTables {
 public:
  TermTables(const Batch& batch, std::span<const Group* const> groups, const Kernels& kernels,
             CUstream stream);

  // The numbers that the pieces need for each vector.
  size_t scratch_size(bool with_jacobian) const;
  // With the pieces' numbers in `scratch`, which has room for so many vectors.
  device::Terms argument(const device::Pass& whole, double* scratch, size_t vectors) const;

 private:
  qrcuda::terms::TermSplit split_;
  Tables tables_;
  device::Terms argument_{};

 public:
  const FormTables terms, rests;
};

}  // namespace qrcuda::gpu
