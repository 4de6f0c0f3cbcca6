#include <cudss.h>
#include <fmt/core.h>

#include "kernels/cuda/linear/device_solver.hpp"

namespace qrcuda::gpu {
namespace {

void check(cudssStatus_t status, std::string_view action) {
  if (status == CUDSS_STATUS_SUCCESS) return;
  if (status == CUDSS_STATUS_ALLOC_FAILED) {
    throw TooLarge(fmt::format("cuDSS lacks the memory to {}", action));
  }
  throw Error(fmt::format("cuDSS cannot {} (error {})", action, static_cast<int>(status)));
}

using Matrix = std::unique_ptr<cudssMatrix, Destroy<cudssMatrixDestroy>>;

class Cudss : public DeviceSolver {
 public:
  explicit Cudss(const SparseBlock& block)
      : first_row_(block.first_row),
        bytes_(block.pattern.column_count * sizeof(double)),
        stream_(block.stream),
        row_start_(block.pattern.row_start, stream_),
        columns_(block.pattern.columns, stream_),
        right_side_(block.pattern.column_count, stream_),
        solution_(block.pattern.column_count, stream_),
        handle_(made<cudssHandle_t>(cudssCreate)),
        config_(made<cudssConfig_t>(cudssConfigCreate)),
        data_(made<cudssData_t>([&](auto* data) { return cudssDataCreate(handle_.get(), data); }),
              {handle_.get()}) {
    check(cudssSetStream(handle_.get(), stream_), "use a stream");
    // Without it a column's solutions are wrong in the fourth digit, and nothing says so.
    int matching = 1;
    check(cudssConfigSet(config_.get(), CUDSS_CONFIG_USE_MATCHING, &matching, sizeof matching),
          "turn matching on");
    const std::int64_t size = block.pattern.column_count;
    matrix_.reset(made<cudssMatrix_t>([&](auto* matrix) {
      return cudssMatrixCreateCsr(matrix, size, size, std::ssize(block.pattern.columns),
                                  row_start_.data(), nullptr, columns_.data(), block.values,
                                  CUDA_R_32I, CUDA_R_64F, CUDSS_MTYPE_GENERAL, CUDSS_MVIEW_FULL,
                                  CUDSS_BASE_ZERO);
    }));
    const auto column = [&](double* values) {
      return made<cudssMatrix_t>([&](auto* vector) {
        return cudssMatrixCreateDn(vector, size, 1, size, values, CUDA_R_64F,
                                   CUDSS_LAYOUT_COL_MAJOR);
      });
    };
    b_.reset(column(right_side_.data()));
    x_.reset(column(solution_.data()));
  }

  std::string_view name() const override { return "cuDSS"; }

  // The matching reads the values, so the analysis waits for the first of them.
  void factor() override {
    if (!is_analysed_) execute(CUDSS_PHASE_ANALYSIS, "analyse");
    is_analysed_ = true;
    execute(CUDSS_PHASE_FACTORIZATION, "factor");
  }

  void solve(const double* right_side, double* solution) override {
    copy_on_device(right_side_.data(), right_side + first_row_, bytes_, stream_);
    execute(CUDSS_PHASE_SOLVE, "solve");
    copy_on_device(solution + first_row_, solution_.data(), bytes_, stream_);
  }

 private:
  struct DataDestroyer {
    cudssHandle_t handle;
    void operator()(cudssData_t data) const { cudssDataDestroy(handle, data); }
  };

  template <class Handle, class Create>
  static Handle made(const Create& create) {
    Handle handle = nullptr;
    check(create(&handle), "start");
    return handle;
  }

  void execute(cudssPhase_t phase, std::string_view action) {
    check(cudssExecute(handle_.get(), phase, config_.get(), data_.get(), matrix_.get(), x_.get(),
                       b_.get()),
          action);
  }

  Index first_row_;
  size_t bytes_;
  CUstream stream_;
  DeviceArray<int> row_start_, columns_;
  DeviceArray<double> right_side_, solution_;
  std::unique_ptr<cudssContext, Destroy<cudssDestroy>> handle_;
  std::unique_ptr<cudssConfig, Destroy<cudssConfigDestroy>> config_;
  std::unique_ptr<cudssData, DataDestroyer> data_;
  Matrix matrix_, b_, x_;
  bool is_analysed_ = false;
};

}  // namespace
}  // namespace qrcuda::gpu

qrcuda::gpu::DeviceSolver* qrcuda_new_cudss(const qrcuda::gpu::SparseBlock* block) {
  return new qrcuda::gpu::Cudss(*block);
}
