#include <cudss.h>
#include <fmt/core.h>

#include "kernels/cuda/linear/device_solver.hpp"

namespace qrcuda::gpu {
namespace {

void check(cudssStatus_t status, std::string_view action) {
  if (status == CUDSS_STATUS_SUCCESS) return;
  if (status == CUDSS_STATUS_ALLOC_FAILED) {
    throw Error(fmt::format("cuDSS lacks the memory to {}", action));
  }
  throw Error(fmt::format("cuDSS cannot {} (error {})", action, static_cast<int>(status)));
}

// Version 0.8 renamed the types of numbers, and gave the row starts a type of their own.
#if CUDSS_VERSION >= 800
constexpr auto real_type = CUDSS_R_64F;
#define QRCUDA_INDEX_TYPES CUDSS_R_32I, CUDSS_R_32I
constexpr cudssConfigParam_t matching_option = CUDSS_CONFIG_MATCHING_ALG;
constexpr cudssMatchingAlg_t matching_on = CUDSS_MATCHING_ALG_AUTO;
#else
constexpr auto real_type = CUDA_R_64F;
#define QRCUDA_INDEX_TYPES CUDA_R_32I
constexpr cudssConfigParam_t matching_option = CUDSS_CONFIG_USE_MATCHING;
constexpr int matching_on = 1;
#endif

// Before 1.0 every minor version had another interface under the same file name.
void require_version() {
  int major = 0;
  int minor = 0;
  check(cudssGetProperty(MAJOR_VERSION, &major), "tell its version");
  check(cudssGetProperty(MINOR_VERSION, &minor), "tell its version");
  if (major == CUDSS_VERSION_MAJOR && (major > 0 || minor == CUDSS_VERSION_MINOR)) return;
  throw Error(
      fmt::format("cuDSS {0}.{1} was found, but this build is for cuDSS {2}.{3}; install that "
                  "version, or build "
                  "qrcuda again",
                  major, minor, CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR));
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
        data_(nullptr, {handle_.get()}) {
    check(cudssSetStream(handle_.get(), stream_), "use a stream");
    // Without it a column's solutions are wrong in the fourth digit, and nothing says so.
    auto matching = matching_on;
    check(cudssConfigSet(config_.get(), matching_option, &matching, sizeof matching),
          "turn matching on");
    const std::int64_t size = block.pattern.column_count;
    matrix_.reset(made<cudssMatrix_t>([&](auto* matrix) {
      return cudssMatrixCreateCsr(matrix, size, size, std::ssize(block.pattern.columns),
                                  row_start_.data(), nullptr, columns_.data(), block.values,
                                  QRCUDA_INDEX_TYPES, real_type, CUDSS_MTYPE_GENERAL,
                                  CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO);
    }));
    const auto column = [&](double* values) {
      return made<cudssMatrix_t>([&](auto* vector) {
        return cudssMatrixCreateDn(vector, size, 1, size, values, real_type,
                                   CUDSS_LAYOUT_COL_MAJOR);
      });
    };
    b_.reset(column(right_side_.data()));
    x_.reset(column(solution_.data()));
  }

  std::string_view name() const override { return "cuDSS"; }

  // The matching reads the values, so the analysis waits for the first of them. cuDSS replaces a
  // pivot that is too small, and then solves another matrix without an error.
  bool factor() override {
    is_analysis_fresh_ = data_ == nullptr;
    if (is_analysis_fresh_) {
      data_.reset(
          made<cudssData_t>([&](auto* data) { return cudssDataCreate(handle_.get(), data); }));
      execute(CUDSS_PHASE_ANALYSIS, "analyse");
    }
    execute(CUDSS_PHASE_FACTORIZATION, "factor");
    wait_for(stream_);
    if (read(CUDSS_DATA_INFO) == 0) return read(CUDSS_DATA_NPIVOTS) == 0;
    int none = 0;  // It would stay set.
    check(cudssDataSet(handle_.get(), data_.get(), CUDSS_DATA_INFO, &none, sizeof none), "go on");
    return false;
  }

  bool forget_analysis() override {
    if (is_analysis_fresh_) return false;
    wait_for(stream_);
    data_.reset();
    return true;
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

  int read(cudssDataParam_t which) {
    int value = 0;
    size_t written = 0;
    check(cudssDataGet(handle_.get(), data_.get(), which, &value, sizeof value, &written),
          "report on its factors");
    return value;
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
  bool is_analysis_fresh_ = true;  // Whether it is of the values that were last factored.
};

}  // namespace
}  // namespace qrcuda::gpu

qrcuda::gpu::DeviceSolver* qrcuda_new_cudss(const qrcuda::gpu::SparseBlock* block) {
  qrcuda::gpu::require_version();
  return new qrcuda::gpu::Cudss(*block);
}
