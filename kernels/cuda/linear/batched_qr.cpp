#include "kernels/cuda/linear/batched_qr.hpp"

namespace qrcuda::gpu {
namespace {

DeviceArray<double*> pointers_into(double* all, size_t stride, size_t count, CUstream stream) {
  std::vector<double*> pointers(count);
  for (size_t k = 0; k < count; ++k) pointers[k] = all + k * stride;
  return {pointers, stream};
}

class BatchedQr : public DeviceSolver {
 public:
  BatchedQr(const std::vector<Index>& first_rows, size_t size, const DevicePattern& pattern,
            const double* values, cublasHandle_t blas, const StepKernels& kernels)
      : blas_(blas),
        kernels_(kernels),
        first_rows_(first_rows, kernels.stream()),
        dense_(first_rows.size() * size * size),
        tau_(first_rows.size() * size),
        matrices_(pointers_into(dense_.data(), size * size, first_rows.size(), kernels.stream())),
        taus_(pointers_into(tau_.data(), size, first_rows.size(), kernels.stream())),
        blocks_{.first_row = first_rows_.data(),
                .row_start = pattern.row_start.data(),
                .columns = pattern.columns.data(),
                .matrix = values,
                .dense = dense_.data(),
                .tau = tau_.data(),
                .size = static_cast<int>(size),
                .count = static_cast<int>(first_rows.size())} {}

  std::string_view name() const override { return "cuBLAS QR"; }

  bool factor() override {
    kernels_.run("fill_dense", size_t(blocks_.count) * blocks_.size, blocks_);
    int bad_argument = 0;
    check(cublasDgeqrfBatched(blas_, blocks_.size, blocks_.size, matrices_.data(), blocks_.size,
                              taus_.data(), &bad_argument, blocks_.count),
          "factor a batch");
    return true;
  }

  void solve(const double* right_side, double* solution) override {
    blocks_.right_side = right_side;
    blocks_.solution = solution;
    kernels_.run("solve_dense", blocks_.count, blocks_);
  }

 private:
  cublasHandle_t blas_;
  const StepKernels& kernels_;
  DeviceArray<int> first_rows_;
  DeviceArray<double> dense_, tau_;
  DeviceArray<double*> matrices_, taus_;
  device::DenseBlocks blocks_;
};

}  // namespace

std::unique_ptr<DeviceSolver> make_batched_qr(const std::vector<Index>& first_rows, Index size,
                                              const DevicePattern& pattern, const double* values,
                                              cublasHandle_t blas, const StepKernels& kernels) {
  return std::make_unique<BatchedQr>(first_rows, size, pattern, values, blas, kernels);
}

}  // namespace qrcuda::gpu
