// A stand-in for cuSPARSE's products.
#pragma GCC visibility push(default)
#include <cusparse.h>
#pragma GCC visibility pop

#include "tests/kernels/cuda/stand_in/libraries.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct cusparseContext : stand_in::Handle {};
struct cusparseSpMatDescr : stand_in::Csr {};
struct cusparseDnVecDescr {
  double* values;
};
// NOLINTEND(readability-identifier-naming)

namespace {

template <class T, class Value>
cusparseStatus_t give(T* target, Value value) {
  *target = value;
  return CUSPARSE_STATUS_SUCCESS;
}

template <class T>
cusparseStatus_t destroy(T* object) {
  delete object;
  return CUSPARSE_STATUS_SUCCESS;
}

double scalar(const void* value) { return *static_cast<const double*>(value); }

}  // namespace

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return give(handle, new cusparseContext);
}
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) { return destroy(handle); }
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) { return destroy(matrix); }
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) { return destroy(vector); }
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  return give(&handle->stream, stream);
}
cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, int64_t, void* values,
                                     cudaDataType) {
  return give(vector, new cusparseDnVecDescr{static_cast<double*>(values)});
}
cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t, int64_t,
                                   void* row_start, void* columns, void* values,
                                   cusparseIndexType_t, cusparseIndexType_t, cusparseIndexBase_t,
                                   cudaDataType) {
  return give(matrix,
              new cusparseSpMatDescr{{static_cast<int>(rows), static_cast<int*>(row_start),
                                      static_cast<int*>(columns), static_cast<double*>(values)}});
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnVecDescr_t,
                                         const void*, cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t, size_t* bytes) {
  return give(bytes, 0);
}
cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                              const void* beta, cusparseDnVecDescr_t y, cudaDataType,
                              cusparseSpMVAlg_t, void*) {
  handle->wait();
  for (int row = 0; row < a->size; ++row) {
    double sum = 0;
    for (int k = a->row_start[row]; k < a->row_start[row + 1]; ++k) {
      sum += a->values[k] * x->values[a->columns[k]];
    }
    y->values[row] = scalar(alpha) * sum + (scalar(beta) == 0 ? 0 : scalar(beta) * y->values[row]);
  }
  return CUSPARSE_STATUS_SUCCESS;
}
