#include "kernels/linear/multifrontal.hpp"

#include "core/support/module.hpp"

namespace qrcuda::linear {
namespace {

constexpr const char* multifrontal_module = "libqrcuda_multifrontal.so";

}  // namespace

bool order_by_dissection(Index size, Index* column_start, Index* rows, Index* order) {
  static auto* const run = module_function<decltype(qrcuda_order_by_dissection)>(
      multifrontal_module, "qrcuda_order_by_dissection");
  return run(size, column_start, rows, order) != 0;
}

std::unique_ptr<Factorization> make_lapack_lu(const Matrix& matrix) {
  static auto* const make =
      module_function<decltype(qrcuda_new_lapack_lu)>(multifrontal_module, "qrcuda_new_lapack_lu");
  return make_abandonable(matrix, make);
}

std::unique_ptr<Factorization> make_umfpack_lu(const Matrix& matrix) {
  static auto* const make = module_function<decltype(qrcuda_new_umfpack_lu)>(
      multifrontal_module, "qrcuda_new_umfpack_lu");
  return make_abandonable(matrix, make);
}

std::unique_ptr<Factorization> make_sparse_qr(const Matrix& matrix) {
  static auto* const make =
      module_function<decltype(qrcuda_new_sparse_qr)>(multifrontal_module, "qrcuda_new_sparse_qr");
  return make_abandonable(matrix, make);
}

}  // namespace qrcuda::linear
