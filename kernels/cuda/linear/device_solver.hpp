#pragma once

#include "kernels/cuda/driver.hpp"
#include "kernels/cuda/linear/step_layout.hpp"
#include "kernels/linear/factorization.hpp"

namespace qrcuda::gpu {

// Solves with some diagonal blocks of a batch's scaled Jacobian, on the device. The caller checks
// every solution, so a poor one is no error.
class DeviceSolver {
 public:
  virtual ~DeviceSolver() = default;
  virtual std::string_view name() const = 0;
  // False if the method itself knows that these factors are not the matrix's.
  virtual bool factor() = 0;
  // Drops what it chose by the values of an earlier matrix. False if there was nothing to drop.
  virtual bool forget_analysis() { return false; }
  // Both are the whole batch's, and only its own blocks' stretches are touched.
  virtual void solve(const double* right_side, double* solution) = 0;
};

// One block: its pattern with sorted rows and columns from 0, and where its numbers lie.
struct SparseBlock {
  linear::Matrix pattern;
  Index first_row;
  double* values;
  CUstream stream;
};

// The kernels of step_kernels.cu.
class StepKernels {
 public:
  StepKernels(const Library& library, CUstream stream) : library_(library), stream_(stream) {}

  // Queues a thread for each item.
  template <class Argument>
  void run(const char* name, size_t items, const Argument& argument) const {
    constexpr int threads = device::search_threads;
    launch(find_kernel(library_, name), (items + threads - 1) / threads, 1, threads, stream_,
           &argument);
  }
  CUstream stream() const { return stream_; }

 private:
  const Library& library_;
  CUstream stream_;
};

}  // namespace qrcuda::gpu

// The entry point of the module with cuDSS. The caller owns the result.
extern "C" [[gnu::visibility("default")]] qrcuda::gpu::DeviceSolver* qrcuda_new_cudss(
    const qrcuda::gpu::SparseBlock* block);
