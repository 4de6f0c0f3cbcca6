#pragma once

#include <cublas_v2.h>
#include <cusparse.h>

#include "kernels/cuda/linear/device_solver.hpp"

// Owners for the objects of cuBLAS and cuSPARSE.
namespace qrcuda::gpu {

void check(cublasStatus_t status, std::string_view action);
void check(cusparseStatus_t status, std::string_view action);

using Blas = std::unique_ptr<cublasContext, Destroy<cublasDestroy>>;
using Sparse = std::unique_ptr<cusparseContext, Destroy<cusparseDestroy>>;
using SparseMatrix = std::unique_ptr<cusparseSpMatDescr, Destroy<cusparseDestroySpMat>>;
using DenseVector = std::unique_ptr<cusparseDnVecDescr, Destroy<cusparseDestroyDnVec>>;

Blas make_blas(CUstream stream);
Sparse make_sparse(CUstream stream);
DenseVector describe_vector(Index size, double* values);

// A pattern on the device.
struct DevicePattern {
  DevicePattern(const linear::Matrix& pattern, CUstream stream)
      : size(pattern.column_count),
        entries(static_cast<Index>(pattern.columns.size())),
        row_start(pattern.row_start, stream),
        columns(pattern.columns, stream) {}

  SparseMatrix describe(double* values) const;

  Index size, entries;
  DeviceArray<int> row_start, columns;
};

// y = alpha * matrix * x + beta * y, for one choice of the three arrays.
class Product {
 public:
  Product(cusparseHandle_t sparse, const DevicePattern& pattern, double* values, double* x,
          double* y);
  void run(double alpha, double beta);

 private:
  cusparseHandle_t sparse_;
  SparseMatrix matrix_;
  DenseVector x_, y_;
  DeviceArray<char> buffer_;
};

}  // namespace qrcuda::gpu
