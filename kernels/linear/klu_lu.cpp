#include <klu.h>

#include <algorithm>
#include <new>

#include "kernels/linear/factorization.hpp"
#include "kernels/linear/strong_diagonal.hpp"

namespace qrcuda::linear {
namespace {

// KLU reads compressed columns, so it factors the transpose.
class KluLu : public Factorization {
 public:
  explicit KluLu(const Matrix& matrix)
      : matrix_(matrix), diagonal_(strong_diagonal(matrix)), scratch_(diagonal_.size()) {
    std::vector<Index> position(diagonal_.size());
    for (Index row = 0; row < size(); ++row) position[diagonal_[row]] = row;
    columns_.reserve(matrix.columns.size());
    for (const Index column : matrix.columns) columns_.push_back(position[column]);
    klu_defaults(&common_);
    common_.btf = 0;     // A block is irreducible.
    common_.scale = -1;  // It is scaled already.
    common_.tol = 0.01;
    symbolic_ = klu_analyze(size(), starts(), columns_.data(), &common_);
    if (symbolic_ == nullptr) throw std::bad_alloc();
  }
  KluLu(const KluLu&) = delete;
  KluLu& operator=(const KluLu&) = delete;
  ~KluLu() override {
    klu_free_numeric(&numeric_, &common_);
    klu_free_symbolic(&symbolic_, &common_);
  }

  std::string_view name() const override { return "KLU"; }

  // The work per entry of L is about the size of the dense fronts that UMFPACK would use.
  bool fills_heavily() const {
    return symbolic_->est_flops > 5e7 && symbolic_->est_flops > 60 * symbolic_->lnz;
  }
  bool is_costly() const override { return symbolic_->est_flops > 30 * symbolic_->lnz; }

  bool factor() override {
    klu_free_numeric(&numeric_, &common_);
    pivots_sign_ = 0;
    numeric_ = klu_factor(starts(), columns_.data(), values(), symbolic_, &common_);
    if (common_.status < KLU_OK) throw std::bad_alloc();
    return numeric_ != nullptr && pivots_are_sound();
  }

  bool refactor() override {
    return numeric_ != nullptr &&
           klu_refactor(starts(), columns_.data(), values(), symbolic_, numeric_, &common_) != 0 &&
           pivots_are_sound();
  }

  void solve(std::span<const double> right_side, std::span<double> solution) override {
    std::ranges::copy(right_side, scratch_.begin());
    klu_tsolve(symbolic_, numeric_, size(), 1, scratch_.data(), &common_);
    for (Index k = 0; k < size(); ++k) solution[diagonal_[k]] = scratch_[k];
  }

  int determinant_sign() const override {
    if (pivots_sign_ == 0) {
      pivots_sign_ = permutation_sign(diagonal_) *
                     permutation_sign({symbolic_->Q, diagonal_.size()}) *
                     permutation_sign({numeric_->Pnum, diagonal_.size()});
    }
    const auto* pivots = static_cast<const double*>(numeric_->Udiag);
    return pivots_sign_ * sign_of_product(size(), [&](Index k) { return pivots[k]; });
  }

 private:
  Index size() const { return matrix_.row_count(); }
  Index* starts() const { return const_cast<Index*>(matrix_.row_start.data()); }
  double* values() const { return const_cast<double*>(matrix_.values.data()); }
  bool pivots_are_sound() {
    return klu_rcond(symbolic_, numeric_, &common_) != 0 && common_.rcond >= least_pivot_ratio;
  }

  const Matrix& matrix_;
  std::vector<Index> diagonal_;
  std::vector<Index> columns_;  // Renumbered to put that diagonal in place.
  std::vector<double> scratch_;
  klu_common common_{};
  klu_symbolic* symbolic_ = nullptr;
  klu_numeric* numeric_ = nullptr;
  mutable int pivots_sign_ = 0;  // Of their order, once it has been asked for.
};

}  // namespace

std::unique_ptr<Factorization> make_klu_lu(const Matrix& matrix) {
  return std::make_unique<KluLu>(matrix);
}

std::unique_ptr<Factorization> make_sparse_lu(const Matrix& matrix) {
  auto klu = std::make_unique<KluLu>(matrix);
  if (klu->fills_heavily()) return make_umfpack_lu(matrix);
  return klu;
}

}  // namespace qrcuda::linear
