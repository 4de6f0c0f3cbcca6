#include <klu.h>

#include <algorithm>
#include <new>

#include "kernels/linear/factorization.hpp"
#include "kernels/linear/strong_diagonal.hpp"

namespace qrcuda::linear {
namespace {

// AMD's order is the best while the pivots come from the diagonal, and can fill in without limit
// once they do not, as in a long column. COLAMD's allows for any pivots, but for dense rows.
enum class Ordering { Amd = 0, Colamd = 1 };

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
    analyze(Ordering::Amd);
    is_costly_ = symbolic_->est_flops > 30 * symbolic_->lnz;
    limit_fill();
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
  bool has_overrun() const { return has_overrun_; }
  bool is_costly() const override { return is_costly_; }
  size_t entry_count() const override { return numeric_ ? numeric_->lnz + numeric_->unz : 0; }

  bool factor() override { return choose_pivots() && pivots_are_sound(); }

  bool can_weigh_pivots() const override { return true; }
  bool choose_pivots() override {
    klu_free_numeric(&numeric_, &common_);
    pivots_sign_ = 0;
    numeric_ = klu_factor(starts(), columns_.data(), values(), symbolic_, &common_);
    has_overrun_ = common_.status == KLU_TOO_LARGE;
    if (common_.status < KLU_OK && !has_overrun_) throw std::bad_alloc();
    if (!has_overrun_ || common_.ordering == int(Ordering::Colamd)) return numeric_ != nullptr;
    analyze(Ordering::Colamd);
    return choose_pivots();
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
      // Most pivots are on the diagonal, so this has few cycles to chase through memory.
      std::vector<Index> moved(diagonal_.size());
      for (Index k = 0; k < size(); ++k) moved[k] = numeric_->Pinv[symbolic_->Q[k]];
      pivots_sign_ = permutation_sign(diagonal_) * permutation_sign(moved);
    }
    const auto* pivots = static_cast<const double*>(numeric_->Udiag);
    return pivots_sign_ * sign_of_product(size(), [&](Index k) { return pivots[k]; });
  }

 private:
  Index size() const { return matrix_.row_count(); }
  Index* starts() const { return const_cast<Index*>(matrix_.row_start.data()); }
  double* values() const { return const_cast<double*>(matrix_.values.data()); }

  void analyze(Ordering ordering) {
    klu_free_symbolic(&symbolic_, &common_);
    common_.ordering = static_cast<int>(ordering);
    symbolic_ = klu_analyze(size(), starts(), columns_.data(), &common_);
    if (symbolic_ == nullptr) throw std::bad_alloc();
  }

  // KLU cannot be interrupted, but it gives up if its factors outgrow their first allotment and
  // the next would be too large to index.
  void limit_fill() {
    constexpr double amd_overrun = 1.2, colamd_overrun = 8;  // Times what AMD predicts.
    common_.memgrow = 1e100;
    common_.initmem_amd = amd_overrun;
    common_.initmem = colamd_overrun * symbolic_->lnz / double(columns_.size());
  }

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
  bool is_costly_ = false, has_overrun_ = false;
};

// KLU for as long as its factors stay sparse, and then UMFPACK.
class SparseLu : public Factorization {
 public:
  explicit SparseLu(const Matrix& matrix) : matrix_(matrix), klu_(std::make_unique<KluLu>(matrix)) {
    if (klu_->fills_heavily()) turn_to_umfpack();
  }

  std::string_view name() const override { return current().name(); }
  bool is_costly() const override { return current().is_costly(); }
  size_t entry_count() const override { return current().entry_count(); }
  int determinant_sign() const override { return current().determinant_sign(); }

  bool factor() override {
    if (current().factor()) return true;
    if (!klu_ || !klu_->has_overrun()) return false;
    turn_to_umfpack();
    return umfpack_->factor();
  }
  bool can_weigh_pivots() const override { return current().can_weigh_pivots(); }
  bool choose_pivots() override { return current().choose_pivots(); }
  bool refactor() override { return current().refactor(); }
  void solve(std::span<const double> right_side, std::span<double> solution) override {
    current().solve(right_side, solution);
  }

 private:
  Factorization& current() const { return klu_ ? *klu_ : *umfpack_; }
  void turn_to_umfpack() {
    umfpack_ = make_umfpack_lu(matrix_);
    klu_.reset();
  }

  const Matrix& matrix_;
  std::unique_ptr<KluLu> klu_;
  std::unique_ptr<Factorization> umfpack_;
};

}  // namespace

bool fills_heavily(const Matrix& matrix) { return KluLu(matrix).fills_heavily(); }

std::unique_ptr<Factorization> make_klu_lu(const Matrix& matrix) {
  return std::make_unique<KluLu>(matrix);
}

std::unique_ptr<Factorization> make_sparse_lu(const Matrix& matrix) {
  return std::make_unique<SparseLu>(matrix);
}

}  // namespace qrcuda::linear
