#pragma once

#include "kernels/linear/factorization.hpp"

// The entry points of the module with UMFPACK, SPQR and LAPACK. Loading them and their BLAS takes
// longer than solving a small model, so it waits until a block needs one. The caller owns the
// result.
extern "C" {
[[gnu::visibility("default")]] int qrcuda_order_by_dissection(int size, int* column_start,
                                                              int* rows, int* order);
[[gnu::visibility("default")]] qrcuda::linear::Factorization* qrcuda_new_lapack_lu(
    const qrcuda::linear::Matrix* matrix);
[[gnu::visibility("default")]] qrcuda::linear::Factorization* qrcuda_new_umfpack_lu(
    const qrcuda::linear::Matrix* matrix);
[[gnu::visibility("default")]] qrcuda::linear::Factorization* qrcuda_new_sparse_qr(
    const qrcuda::linear::Matrix* matrix);
}
