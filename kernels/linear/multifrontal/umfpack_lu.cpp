#include <umfpack.h>

#include <array>
#include <new>

#include "core/system/structure/buckets.hpp"
#include "kernels/linear/multifrontal.hpp"
#include "kernels/linear/multifrontal/serial_blas.hpp"
#include "kernels/linear/strong_diagonal.hpp"

namespace qrcuda::linear {
namespace {

// With 64-bit indices, as the 32-bit interface cannot use more than 2 GB for the factors.
class UmfpackLu : public Factorization {
 public:
  explicit UmfpackLu(const Matrix& matrix) : matrix_(matrix), diagonal_(strong_diagonal(matrix)) {
    const Transpose by_column = transpose(matrix.row_start, matrix.columns, matrix.column_count);
    start_.push_back(0);
    for (const Index column : diagonal_) {
      for (Index k = by_column.column_start[column]; k < by_column.column_start[column + 1]; ++k) {
        rows_.push_back(by_column.rows[k]);
        source_.push_back(by_column.source[k]);
      }
      start_.push_back(std::ssize(rows_));
    }
    values_.resize(rows_.size());
    scratch_.resize(diagonal_.size());
    umfpack_dl_defaults(control_.data());
    control_[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
    control_[UMFPACK_IRSTEP] = 0;                           // The caller refines.
    control_[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;  // Nested dissection where AMD fills.
  }
  UmfpackLu(const UmfpackLu&) = delete;
  UmfpackLu& operator=(const UmfpackLu&) = delete;
  ~UmfpackLu() override {
    umfpack_dl_free_numeric(&numeric_);
    umfpack_dl_free_symbolic(&symbolic_);
  }

  std::string_view name() const override { return "UMFPACK"; }
  bool is_costly() const override { return true; }

  size_t entry_count() const override { return entry_count_; }

  // Each pivot off the diagonal spoils the order: on a cavity they make six times the work. So
  // the diagonal is kept to, until the caller finds those factors poor.
  bool refactor() override {
    constexpr double static_tolerance = 1e-8;
    return keeps_diagonal_ && factor_with(static_tolerance);
  }

  bool factor() override {
    keeps_diagonal_ = false;
    return factor_with(UMFPACK_DEFAULT_SYM_PIVOT_TOLERANCE);
  }

  void solve(std::span<const double> right_side, std::span<double> solution) override {
    check(umfpack_dl_solve(UMFPACK_A, start_.data(), rows_.data(), values_.data(), scratch_.data(),
                           right_side.data(), numeric_, control_.data(), nullptr));
    for (size_t k = 0; k < diagonal_.size(); ++k) solution[diagonal_[k]] = scratch_[k];
  }

  int determinant_sign() const override {
    double mantissa = 0, exponent = 0;
    check(umfpack_dl_get_determinant(&mantissa, &exponent, numeric_, nullptr));
    return permutation_sign(diagonal_) * (mantissa < 0 ? -1 : 1);
  }

 private:
  bool factor_with(double diagonal_tolerance) {
    const SerialBlas serial;
    control_[UMFPACK_SYM_PIVOT_TOLERANCE] = diagonal_tolerance;
    for (size_t k = 0; k < values_.size(); ++k) values_[k] = matrix_.values[source_[k]];
    std::array<double, UMFPACK_INFO> info{};
    if (symbolic_ == nullptr) {
      const auto size = std::ssize(diagonal_);
      check(umfpack_dl_symbolic(size, size, start_.data(), rows_.data(), values_.data(), &symbolic_,
                                control_.data(), info.data()));
    }
    umfpack_dl_free_numeric(&numeric_);
    const bool is_regular =
        check(umfpack_dl_numeric(start_.data(), rows_.data(), values_.data(), symbolic_, &numeric_,
                                 control_.data(), info.data()));
    entry_count_ = is_regular ? static_cast<size_t>(info[UMFPACK_LNZ] + info[UMFPACK_UNZ]) : 0;
    return is_regular && info[UMFPACK_RCOND] >= least_pivot_ratio;
  }

  static bool check(SuiteSparse_long status) {
    if (status == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
    return status == UMFPACK_OK;
  }

  const Matrix& matrix_;
  std::vector<Index> diagonal_;
  std::vector<SuiteSparse_long> start_, rows_;
  std::vector<Index> source_;
  std::vector<double> values_, scratch_;
  std::array<double, UMFPACK_CONTROL> control_{};
  void* symbolic_ = nullptr;
  void* numeric_ = nullptr;
  size_t entry_count_ = 0;
  bool keeps_diagonal_ = true;
};

}  // namespace
}  // namespace qrcuda::linear

qrcuda::linear::Factorization* qrcuda_new_umfpack_lu(const qrcuda::linear::Matrix* matrix) {
  return new qrcuda::linear::UmfpackLu(*matrix);
}
