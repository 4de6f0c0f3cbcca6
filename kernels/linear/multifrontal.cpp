#include "kernels/linear/multifrontal.hpp"

#include "support/module.hpp"

namespace qrcuda::linear {
namespace {

template <class Function>
Function* find_maker(const char* name) {
  return reinterpret_cast<Function*>(module_symbol("libqrcuda_multifrontal.so", name));
}

}  // namespace

std::unique_ptr<Factorization> make_lapack_lu(const Matrix& matrix) {
  static auto* const make = find_maker<decltype(qrcuda_new_lapack_lu)>("qrcuda_new_lapack_lu");
  return std::unique_ptr<Factorization>(make(&matrix));
}

std::unique_ptr<Factorization> make_umfpack_lu(const Matrix& matrix) {
  static auto* const make = find_maker<decltype(qrcuda_new_umfpack_lu)>("qrcuda_new_umfpack_lu");
  return std::unique_ptr<Factorization>(make(&matrix));
}

std::unique_ptr<Factorization> make_sparse_qr(const Matrix& matrix) {
  static auto* const make = find_maker<decltype(qrcuda_new_sparse_qr)>("qrcuda_new_sparse_qr");
  return std::unique_ptr<Factorization>(make(&matrix));
}

}  // namespace qrcuda::linear
