// A stand-in for cuBLAS: the host's BLAS and LAPACK.
#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include <cblas.h>

#include "tests/kernels/cuda/stand_in/libraries.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct cublasContext : stand_in::Handle {};

extern "C" void dgeqr2_(const int* m, const int* n, double* a, const int* lda, double* tau,
                        double* work, int* info);
// NOLINTEND(readability-identifier-naming)

namespace {

template <class Work>
cublasStatus_t after(cublasHandle_t handle, const Work& work) {
  handle->wait();
  work();
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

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
cublasStatus_t cublasDnrm2(cublasHandle_t handle, int n, const double* x, int step,
                           double* result) {
  return after(handle, [&] { *result = cblas_dnrm2(n, x, step); });
}
cublasStatus_t cublasDscal(cublasHandle_t handle, int n, const double* alpha, double* x, int step) {
  return after(handle, [&] { cblas_dscal(n, *alpha, x, step); });
}
cublasStatus_t cublasDaxpy(cublasHandle_t handle, int n, const double* alpha, const double* x,
                           int x_step, double* y, int y_step) {
  return after(handle, [&] { cblas_daxpy(n, *alpha, x, x_step, y, y_step); });
}
cublasStatus_t cublasDgemv(cublasHandle_t handle, cublasOperation_t op, int m, int n,
                           const double* alpha, const double* a, int lda, const double* x,
                           int x_step, const double* beta, double* y, int y_step) {
  return after(handle, [&] {
    // With beta 0, y need not be set; OpenBLAS would keep its NaN.
    for (int k = 0; *beta == 0 && k < (op == CUBLAS_OP_N ? m : n); ++k) y[k] = 0;
    cblas_dgemv(CblasColMajor, op == CUBLAS_OP_N ? CblasNoTrans : CblasTrans, m, n, *alpha, a, lda,
                x, x_step, *beta, y, y_step);
  });
}
cublasStatus_t cublasDgeqrfBatched(cublasHandle_t handle, int m, int n, double* const a[], int lda,
                                   double* const tau[], int* info, int count) {
  return after(handle, [&] {
    double work[64];
    for (int k = 0; k < count; ++k) dgeqr2_(&m, &n, a[k], &lda, tau[k], work, info);
  });
}
