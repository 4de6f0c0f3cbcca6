// A stand-in for cuSPARSE's products and triangular solves.
#pragma GCC visibility push(default)
#include <cusparse.h>
#pragma GCC visibility pop

#include <vector>

#include "tests/kernels/cuda/stand_in/libraries.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct cusparseContext : stand_in::Handle {};
struct cusparseSpMatDescr : stand_in::Csr {
  bool is_lower = true, has_unit_diagonal = false;
};
struct cusparseDnVecDescr {
  double* values;
};
struct cusparseSpSVDescr {
  std::vector<double> values;  // As they were at the analysis.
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
cusparseStatus_t cusparseSpSV_destroyDescr(cusparseSpSVDescr_t plan) { return destroy(plan); }
cusparseStatus_t cusparseSpSV_createDescr(cusparseSpSVDescr_t* plan) {
  return give(plan, new cusparseSpSVDescr);
}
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
cusparseStatus_t cusparseSpMatSetAttribute(cusparseSpMatDescr_t matrix,
                                           cusparseSpMatAttribute_t which, void* value, size_t) {
  const int chosen = *static_cast<int*>(value);
  return which == CUSPARSE_SPMAT_FILL_MODE
             ? give(&matrix->is_lower, chosen == CUSPARSE_FILL_MODE_LOWER)
             : give(&matrix->has_unit_diagonal, chosen == CUSPARSE_DIAG_TYPE_UNIT);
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

cusparseStatus_t cusparseSpSV_bufferSize(cusparseHandle_t, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnVecDescr_t,
                                         cusparseDnVecDescr_t, cudaDataType, cusparseSpSVAlg_t,
                                         cusparseSpSVDescr_t, size_t* bytes) {
  return give(bytes, 0);
}
cusparseStatus_t cusparseSpSV_analysis(cusparseHandle_t handle, cusparseOperation_t, const void*,
                                       cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t,
                                       cusparseDnVecDescr_t, cudaDataType, cusparseSpSVAlg_t,
                                       cusparseSpSVDescr_t plan, void*) {
  handle->wait();
  plan->values.assign(a->values, a->values + a->row_start[a->size]);
  return a->is_sorted() ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}
cusparseStatus_t cusparseSpSV_solve(cusparseHandle_t handle, cusparseOperation_t, const void* alpha,
                                    cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                                    cusparseDnVecDescr_t y, cudaDataType, cusparseSpSVAlg_t,
                                    cusparseSpSVDescr_t plan) {
  handle->wait();
  for (int step = 0; step < a->size; ++step) {
    const int row = a->is_lower ? step : a->size - 1 - step;
    double sum = scalar(alpha) * x->values[row];
    double diagonal = 1;
    for (int k = a->row_start[row]; k < a->row_start[row + 1]; ++k) {
      const int column = a->columns[k];
      if (a->is_lower ? column < row : column > row) sum -= plan->values[k] * y->values[column];
      if (column == row && !a->has_unit_diagonal) diagonal = plan->values[k];
    }
    y->values[row] = sum / diagonal;
  }
  return CUSPARSE_STATUS_SUCCESS;
}
