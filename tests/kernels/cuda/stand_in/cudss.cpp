// A stand-in for cuDSS. It is no more exact than the real one, so its solutions need refinement.
#pragma GCC visibility push(default)
#include <cudss.h>
#pragma GCC visibility pop

#include <klu.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "tests/kernels/cuda/stand_in/libraries.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct cudssContext : stand_in::Handle {};
struct cudssConfig {
  bool matches = false;
};
struct cudssMatrix : stand_in::Csr {
  double* vector = nullptr;
};
struct cudssData {
  cudssData() {
    klu_defaults(&common);
    common.halt_if_singular = 0;
  }
  ~cudssData() {
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
  }

  klu_common common{};
  klu_symbolic* symbolic = nullptr;
  klu_numeric* numeric = nullptr;
  std::vector<double> analysed;  // The values that the matching was chosen for.
  int perturbed_pivots = 0, info = 0;
};
// NOLINTEND(readability-identifier-naming)

namespace {

#if CUDSS_VERSION >= 800
using NumberType = decltype(CUDSS_R_64F);
using Given = const void*;
constexpr cudssConfigParam_t matching_option = CUDSS_CONFIG_MATCHING_ALG;
#else
using NumberType = cudaDataType_t;
using Given = void*;
constexpr cudssConfigParam_t matching_option = CUDSS_CONFIG_USE_MATCHING;
#endif

// As the real one does with its default epsilon; returns how many it replaced.
int perturb_pivots(klu_numeric& factors) {
  constexpr double epsilon = 1e-13;
  int count = 0;
  for (double& pivot : std::span(static_cast<double*>(factors.Udiag), factors.n)) {
    if (std::fabs(pivot) >= epsilon) continue;
    pivot = std::copysign(epsilon, pivot);
    ++count;
  }
  return count;
}

template <class T, class Value>
cudssStatus_t give(T* target, Value value) {
  *target = value;
  return CUDSS_STATUS_SUCCESS;
}

template <class T>
cudssStatus_t destroy(T* object) {
  delete object;
  return CUDSS_STATUS_SUCCESS;
}

bool fails(std::string_view what) {
  const char* setting = std::getenv("STAND_IN_FAILS");
  return setting != nullptr && setting == what;
}

}  // namespace

cudssStatus_t cudssCreate(cudssHandle_t* handle) { return give(handle, new cudssContext); }
cudssStatus_t cudssConfigCreate(cudssConfig_t* config) { return give(config, new cudssConfig); }
cudssStatus_t cudssDataCreate(cudssHandle_t, cudssData_t* data) {
  return give(data, new cudssData);
}
cudssStatus_t cudssDestroy(cudssHandle_t handle) { return destroy(handle); }
cudssStatus_t cudssConfigDestroy(cudssConfig_t config) { return destroy(config); }
cudssStatus_t cudssDataDestroy(cudssHandle_t, cudssData_t data) { return destroy(data); }
cudssStatus_t cudssMatrixDestroy(cudssMatrix_t matrix) { return destroy(matrix); }
cudssStatus_t cudssSetStream(cudssHandle_t handle, cudaStream_t stream) {
  return give(&handle->stream, stream);
}
cudssStatus_t cudssGetProperty(libraryPropertyType which, int* value) {
  if (fails("cudss version")) return give(value, which == MAJOR_VERSION ? 0 : 3);
  return give(value, which == MAJOR_VERSION ? CUDSS_VERSION_MAJOR : CUDSS_VERSION_MINOR);
}

cudssStatus_t cudssConfigSet(cudssConfig_t config, cudssConfigParam_t which, Given value, size_t) {
  return give(&config->matches, which == matching_option && *static_cast<const int*>(value) != 0);
}

cudssStatus_t cudssDataGet(cudssHandle_t, cudssData_t data, cudssDataParam_t which, void* value,
                           size_t size, size_t* written) {
  if (size != sizeof(int)) return CUDSS_STATUS_INVALID_VALUE;
  *written = size;
  return give(static_cast<int*>(value),
              which == CUDSS_DATA_INFO ? data->info : data->perturbed_pivots);
}

cudssStatus_t cudssDataSet(cudssHandle_t, cudssData_t data, cudssDataParam_t which, Given value,
                           size_t) {
  if (which != CUDSS_DATA_INFO) return CUDSS_STATUS_NOT_SUPPORTED;
  return give(&data->info, *static_cast<const int*>(value));
}

cudssStatus_t cudssMatrixCreateDn(cudssMatrix_t* matrix, int64_t, int64_t, int64_t, Given values,
                                  NumberType, cudssLayout_t) {
  return give(matrix, new cudssMatrix{{}, static_cast<double*>(const_cast<void*>(values))});
}

cudssStatus_t cudssMatrixCreateCsr(cudssMatrix_t* matrix, int64_t rows, int64_t, int64_t,
                                   Given row_start, Given, Given columns, Given values,
#if CUDSS_VERSION >= 800
                                   NumberType,
#endif
                                   NumberType, NumberType, cudssMatrixType_t, cudssMatrixViewType_t,
                                   cudssIndexBase_t) {
  return give(matrix, new cudssMatrix{{static_cast<int>(rows), static_cast<const int*>(row_start),
                                       static_cast<const int*>(columns),
                                       static_cast<const double*>(values)}});
}

cudssStatus_t cudssExecute(cudssHandle_t handle, int phase, cudssConfig_t config, cudssData_t data,
                           cudssMatrix_t a, cudssMatrix_t x, cudssMatrix_t b) {
  handle->wait();
  auto* starts = const_cast<int*>(a->row_start);
  auto* columns = const_cast<int*>(a->columns);
  if (phase == CUDSS_PHASE_ANALYSIS) {
    if (!a->is_sorted() || data->symbolic != nullptr) return CUDSS_STATUS_INVALID_VALUE;
    data->analysed.assign(a->values, a->values + starts[a->size]);
    data->symbolic = klu_analyze(a->size, starts, columns, &data->common);
  } else if (data->symbolic == nullptr || fails("cudss")) {
    return CUDSS_STATUS_EXECUTION_FAILED;
  } else if (phase == CUDSS_PHASE_FACTORIZATION) {
    if (fails("factors")) return CUDSS_STATUS_ALLOC_FAILED;
    klu_free_numeric(&data->numeric, &data->common);
    data->numeric =
        klu_factor(starts, columns, const_cast<double*>(a->values), data->symbolic, &data->common);
    data->perturbed_pivots = perturb_pivots(*data->numeric);
    if (fails("cudss info")) data->info = 1;
  } else {
    std::copy_n(b->vector, a->size, x->vector);
    klu_tsolve(data->symbolic, data->numeric, a->size, 1, x->vector, &data->common);
    const bool is_stale =
        fails("stale matching") &&
        !std::ranges::equal(data->analysed, std::span(a->values, data->analysed.size()));
    x->vector[0] *= config->matches && !fails("accuracy") && !is_stale ? 1 + 1e-9 : 3;
  }
  return CUDSS_STATUS_SUCCESS;
}
