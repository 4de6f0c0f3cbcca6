#include "kernels/cuda/linear/libraries.hpp"

#include <fmt/core.h>

namespace qrcuda::gpu {
namespace {

// The same bits in every run, which the default does not promise.
constexpr cusparseSpMVAlg_t repeatable = CUSPARSE_SPMV_CSR_ALG2;

}  // namespace

void check(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(fmt::format("cuBLAS cannot {} (error {})", action, static_cast<int>(status)));
}

void check(cusparseStatus_t status, std::string_view action) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw Error(fmt::format("cuSPARSE cannot {} (error {})", action, static_cast<int>(status)));
}

Blas make_blas(CUstream stream) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), "start");
  Blas owner(handle);
  check(cublasSetStream(handle, stream), "use a stream");
  return owner;
}

Sparse make_sparse(CUstream stream) {
  cusparseHandle_t handle = nullptr;
  check(cusparseCreate(&handle), "start");
  Sparse owner(handle);
  check(cusparseSetStream(handle, stream), "use a stream");
  return owner;
}

DenseVector describe_vector(Index size, double* values) {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparseCreateDnVec(&vector, size, values, CUDA_R_64F), "describe a vector");
  return DenseVector(vector);
}

SparseMatrix DevicePattern::describe(double* values) const {
  cusparseSpMatDescr_t matrix = nullptr;
  check(cusparseCreateCsr(&matrix, size, size, entries, row_start.data(), columns.data(), values,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                          CUDA_R_64F),
        "describe a matrix");
  return SparseMatrix(matrix);
}

Product::Product(cusparseHandle_t sparse, const DevicePattern& pattern, double* values, double* x,
                 double* y)
    : sparse_(sparse),
      matrix_(pattern.describe(values)),
      x_(describe_vector(pattern.size, x)),
      y_(describe_vector(pattern.size, y)) {
  const double one = 1;
  size_t bytes = 0;
  check(cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(),
                                x_.get(), &one, y_.get(), CUDA_R_64F, repeatable, &bytes),
        "plan a product");
  buffer_ = DeviceArray<char>(bytes + 1);
}

void Product::run(double alpha, double beta) {
  check(cusparseSpMV(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix_.get(), x_.get(),
                     &beta, y_.get(), CUDA_R_64F, repeatable, buffer_.data()),
        "multiply");
}

}  // namespace qrcuda::gpu
