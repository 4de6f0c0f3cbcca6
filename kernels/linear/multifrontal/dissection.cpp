#include <cholmod.h>

#include "kernels/linear/multifrontal.hpp"

int qrcuda_order_by_dissection(int size, int* column_start, int* rows, int* order) {
  cholmod_common common;
  cholmod_start(&common);
  common.print = 0;
  cholmod_sparse a{};
  a.nrow = a.ncol = size;
  a.nzmax = column_start[size];
  a.p = column_start;
  a.i = rows;
  a.itype = CHOLMOD_INT;
  a.xtype = CHOLMOD_PATTERN;
  a.dtype = CHOLMOD_DOUBLE;
  a.packed = 1;
  cholmod_sparse* mirrored = cholmod_transpose(&a, 0, &common);
  cholmod_sparse* both = cholmod_add(&a, mirrored, nullptr, nullptr, 0, 1, &common);
  if (both != nullptr) both->stype = 1;
  const int is_ordered = cholmod_metis(both, nullptr, 0, 1, order, &common);
  cholmod_free_sparse(&both, &common);
  cholmod_free_sparse(&mirrored, &common);
  cholmod_finish(&common);
  return is_ordered;
}
