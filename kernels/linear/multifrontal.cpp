#include "kernels/linear/multifrontal.hpp"

#include "support/module.hpp"

namespace qrcuda::linear {
namespace {

template <class Function>
Function* find_in_module(const char* name) {
  return reinterpret_cast<Function*>(module_symbol("libqrcuda_multifrontal.so", name));
}

}  // namespace

bool order_by_dissection(Index size, Index* column_start, Index* rows, Index* order) {
  static auto* const run =
      find_in_module<decltype(qrcuda_order_by_dissection)>("qrcuda_order_by_dissection");
  return run(size, column_start, rows, order) != 0;
}

std::unique_ptr<Factorization> make_lapack_lu(const Matrix& matrix) {
  static auto* const make = find_in_module<decltype(qrcuda_new_lapack_lu)>("qrcuda_new_lapack_lu");
  return make_abandonable(matrix, make);
}

std::unique_ptr<Factorization> make_umfpack_lu(const Matrix& matrix) {
  static auto* const make =
      find_in_module<decltype(qrcuda_new_umfpack_lu)>("qrcuda_new_umfpack_lu");
  return make_abandonable(matrix, make);
}

std::unique_ptr<Factorization> make_sparse_qr(const Matrix& matrix) {
  static auto* const make = find_in_module<decltype(qrcuda_new_sparse_qr)>("qrcuda_new_sparse_qr");
  return make_abandonable(matrix, make);
}

}  // namespace qrcuda::linear
