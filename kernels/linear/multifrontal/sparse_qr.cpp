#include <SuiteSparseQR.hpp>
#include <algorithm>
#include <new>

#include "core/system/structure/buckets.hpp"
#include "kernels/linear/multifrontal.hpp"
#include "kernels/linear/multifrontal/serial_blas.hpp"

namespace qrcuda::linear {
namespace {

// A column counts as dependent if what is left of it is this small. Matrices come with columns of
// size 1; SPQR's own tolerance grows with the dimension, and discards columns that LU resolves.
constexpr double rank_tolerance = 1e-14;

class SparseQr : public Factorization {
 public:
  explicit SparseQr(const Matrix& matrix) : matrix_(matrix) {
    Transpose by_column = transpose(matrix.row_start, matrix.columns, matrix.column_count);
    start_.assign(by_column.column_start.begin(), by_column.column_start.end());
    rows_.assign(by_column.rows.begin(), by_column.rows.end());
    source_ = std::move(by_column.source);
    values_.resize(source_.size());
    cholmod_l_start(&common_);
    common_.print = 0;
  }
  SparseQr(const SparseQr&) = delete;
  SparseQr& operator=(const SparseQr&) = delete;
  ~SparseQr() override {
    SuiteSparseQR_free(&factors_, &common_);
    cholmod_l_finish(&common_);
  }

  std::string_view name() const override { return "SPQR"; }
  bool is_costly() const override { return true; }

  bool factor() override {
    const SerialBlas serial;
    for (size_t k = 0; k < values_.size(); ++k) values_[k] = matrix_.values[source_[k]];
    cholmod_sparse view = sparse_view();
    if (factors_ == nullptr) {
      factors_ = SuiteSparseQR_symbolic<double>(SPQR_ORDERING_COLAMD, 1, &view, &common_);
    }
    if (factors_ == nullptr ||
        SuiteSparseQR_numeric(rank_tolerance, &view, factors_, &common_) == 0) {
      throw std::bad_alloc();
    }
    return factors_->rank == matrix_.column_count;
  }

  void solve(std::span<const double> right_side, std::span<double> solution) override {
    const SerialBlas serial;
    cholmod_dense view{};
    view.nrow = view.nzmax = view.d = right_side.size();
    view.ncol = 1;
    view.x = const_cast<double*>(right_side.data());
    view.xtype = CHOLMOD_REAL;
    view.dtype = CHOLMOD_DOUBLE;
    cholmod_dense* rotated = SuiteSparseQR_qmult(SPQR_QTX, factors_, &view, &common_);
    cholmod_dense* result = SuiteSparseQR_solve(SPQR_RETX_EQUALS_B, factors_, rotated, &common_);
    cholmod_l_free_dense(&rotated, &common_);
    if (result == nullptr) throw std::bad_alloc();
    std::copy_n(static_cast<const double*>(result->x), solution.size(), solution.begin());
    cholmod_l_free_dense(&result, &common_);
  }

 private:
  cholmod_sparse sparse_view() {
    cholmod_sparse view{};
    view.nrow = matrix_.row_count();
    view.ncol = matrix_.column_count;
    view.nzmax = values_.size();
    view.p = start_.data();
    view.i = rows_.data();
    view.x = values_.data();
    view.itype = CHOLMOD_LONG;
    view.xtype = CHOLMOD_REAL;
    view.dtype = CHOLMOD_DOUBLE;
    view.sorted = view.packed = 1;
    return view;
  }

  const Matrix& matrix_;
  std::vector<SuiteSparse_long> start_, rows_;
  std::vector<Index> source_;
  std::vector<double> values_;
  cholmod_common common_{};
  SuiteSparseQR_factorization<double>* factors_ = nullptr;
};

}  // namespace
}  // namespace qrcuda::linear

qrcuda::linear::Factorization* qrcuda_new_sparse_qr(const qrcuda::linear::Matrix* matrix) {
  return new qrcuda::linear::SparseQr(*matrix);
}
