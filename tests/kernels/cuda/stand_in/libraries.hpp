#pragma once

#include <cuda.h>

// What the stand-ins for cuBLAS, cuSPARSE and cuDSS share. Device memory is host memory, so each
// call waits for its stream and then does its work at once.
namespace stand_in {

struct Handle {
  CUstream stream = nullptr;

  void wait() const { cuStreamSynchronize(stream); }
};

struct Csr {
  int size;
  const int *row_start, *columns;
  const double* values;

  bool is_sorted() const {
    for (int row = 0; row < size; ++row) {
      for (int k = row_start[row] + 1; k < row_start[row + 1]; ++k) {
        if (columns[k - 1] >= columns[k]) return false;
      }
    }
    return true;
  }
};

}  // namespace stand_in
