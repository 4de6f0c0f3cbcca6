#pragma once

#include "kernels/cuda/driver.hpp"

namespace qrcuda::gpu {

// Scales and solves blocks of a batch that has been linearized on the device; only a few numbers
// per block come back. It lives in a module of its own, as cuBLAS and cuSPARSE are slow to load.
class DeviceDirections {
 public:
  struct Parts {
    const Batch& batch;
    const Library& kernels;  // Of step_source().
    CUstream stream;
    // On the device.
    const double *point, *residual, *size, *jacobian;
    double *direction, *weights;
  };

  virtual ~DeviceDirections() = default;
  virtual void set_box(const Box& box) = 0;

  // Gives blocks to a method for good; those for QR must be of one size.
  virtual void assign(const std::vector<Index>& blocks, DeviceLinear method) = 0;
  // Whether a block has been given to a method, and that has not failed on it too often.
  virtual bool has(Index block) const = 0;

  // For the `wanted` blocks, which it must have. Their flags are cleared, but for those that the
  // host has to take this time.
  virtual void find(Flags& wanted, std::span<Direction> directions, Effort& effort) = 0;

  // With the factors of blocks that find() has just solved. The solution replaces their direction.
  virtual void solve_again(Flags blocks, std::span<const double> right_side, Effort& effort) = 0;

  // For a block that it left to the host, and that the host found regular.
  virtual void blame(Index block, Effort& effort) = 0;
};

}  // namespace qrcuda::gpu

// The caller owns the result.
extern "C" [[gnu::visibility("default")]] qrcuda::gpu::DeviceDirections* qrcuda_new_directions(
    const qrcuda::gpu::DeviceDirections::Parts* parts);
