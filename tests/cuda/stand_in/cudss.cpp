// A stand-in for cuDSS. It is no more exact than the real one, so its solutions need refinement.
#pragma GCC visibility push(default)
#include <cudss.h>
#pragma GCC visibility pop

#include <klu.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "tests/cuda/stand_in/libraries.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct cudssContext : stand_in::Handle {};
struct cudssConfig {
  bool matches = false;
};
struct cudssMatrix : stand_in::Csr {
  double* vector = nullptr;
};
struct cudssData {
  cudssData() { klu_defaults(&common); }
  ~cudssData() {
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
  }

  klu_common common{};
  klu_symbolic* symbolic = nullptr;
  klu_numeric* numeric = nullptr;
};
// NOLINTEND(readability-identifier-naming)

namespace {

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
cudssStatus_t cudssConfigSet(cudssConfig_t config, cudssConfigParam_t which, void* value, size_t) {
  return give(&config->matches,
              which == CUDSS_CONFIG_USE_MATCHING && *static_cast<int*>(value) == 1);
}
cudssStatus_t cudssMatrixCreateDn(cudssMatrix_t* matrix, int64_t, int64_t, int64_t, void* values,
                                  cudaDataType_t, cudssLayout_t) {
  return give(matrix, new cudssMatrix{{}, static_cast<double*>(values)});
}
cudssStatus_t cudssMatrixCreateCsr(cudssMatrix_t* matrix, int64_t rows, int64_t, int64_t,
                                   void* row_start, void*, void* columns, void* values,
                                   cudaDataType_t, cudaDataType_t, cudssMatrixType_t,
                                   cudssMatrixViewType_t, cudssIndexBase_t) {
  return give(matrix, new cudssMatrix{{static_cast<int>(rows), static_cast<int*>(row_start),
                                       static_cast<int*>(columns), static_cast<double*>(values)}});
}

cudssStatus_t cudssExecute(cudssHandle_t handle, int phase, cudssConfig_t config, cudssData_t data,
                           cudssMatrix_t a, cudssMatrix_t x, cudssMatrix_t b) {
  handle->wait();
  auto* starts = const_cast<int*>(a->row_start);
  auto* columns = const_cast<int*>(a->columns);
  if (phase == CUDSS_PHASE_ANALYSIS) {
    if (!a->is_sorted() || data->symbolic != nullptr) return CUDSS_STATUS_INVALID_VALUE;
    data->symbolic = klu_analyze(a->size, starts, columns, &data->common);
  } else if (data->symbolic == nullptr || fails("cudss")) {
    return CUDSS_STATUS_EXECUTION_FAILED;
  } else if (phase == CUDSS_PHASE_FACTORIZATION) {
    if (fails("factors")) return CUDSS_STATUS_ALLOC_FAILED;
    klu_free_numeric(&data->numeric, &data->common);
    data->numeric =
        klu_factor(starts, columns, const_cast<double*>(a->values), data->symbolic, &data->common);
  } else {
    std::copy_n(b->vector, a->size, x->vector);
    klu_tsolve(data->symbolic, data->numeric, a->size, 1, x->vector, &data->common);
    x->vector[0] *= config->matches && !fails("accuracy") ? 1 + 1e-9 : 3;
  }
  return CUDSS_STATUS_SUCCESS;
}
