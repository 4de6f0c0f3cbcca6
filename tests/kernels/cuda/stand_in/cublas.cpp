// A stand-in for cuBLAS: the host's LAPACK.
#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include "tests/kernels/cuda/stand_in/libraries.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct cublasContext : stand_in::Handle {};

extern "C" void dgeqr2_(const int* m, const int* n, double* a, const int* lda, double* tau,
                        double* work, int* info);
// NOLINTEND(readability-identifier-naming)

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasDgeqrfBatched(cublasHandle_t handle, int m, int n, double* const a[], int lda,
                                   double* const tau[], int* info, int count) {
  handle->wait();
  double work[64];
  for (int k = 0; k < count; ++k) dgeqr2_(&m, &n, a[k], &lda, tau[k], work, info);
  return CUBLAS_STATUS_SUCCESS;
}
