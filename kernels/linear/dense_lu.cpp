#include <algorithm>
#include <numeric>

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

// For blocks so small that a library's set-up would cost more than the arithmetic.
class DenseLu : public Factorization {
 public:
  explicit DenseLu(const Matrix& matrix)
      : matrix_(matrix), size_(matrix.column_count), lu_(size_t(size_) * size_), order_(size_) {}

  std::string_view name() const override { return "dense LU"; }

  bool factor() override {
    std::ranges::fill(lu_, 0);
    for (Index i = 0; i < size_; ++i) {
      for (Index k = matrix_.row_start[i]; k < matrix_.row_start[i + 1]; ++k) {
        row(i)[matrix_.columns[k]] = matrix_.values[k];
      }
    }
    std::iota(order_.begin(), order_.end(), 0);
    swaps_sign_ = 1;
    return has_sound_pivots(size_, [&](Index k) { return eliminate(k); });
  }

  void solve(std::span<const double> right_side, std::span<double> x) override {
    for (Index i = 0; i < size_; ++i) {
      x[i] = right_side[order_[i]] - std::inner_product(row(i), row(i) + i, x.begin(), 0.0);
    }
    for (Index i = size_ - 1; i >= 0; --i) {
      x[i] -= std::inner_product(row(i) + i + 1, row(i) + size_, x.begin() + i + 1, 0.0);
      x[i] /= row(i)[i];
    }
  }

  int determinant_sign() const override {
    return swaps_sign_ *
           sign_of_product(size_, [&](Index k) { return lu_[size_t(k) * (size_ + 1)]; });
  }

 private:
  double* row(Index i) { return lu_.data() + size_t(i) * size_; }

  // Returns the pivot.
  double eliminate(Index k) {
    Index best = k;
    for (Index i = k + 1; i < size_; ++i) {
      if (std::fabs(row(i)[k]) > std::fabs(row(best)[k])) best = i;
    }
    if (best != k) {
      std::swap_ranges(row(k), row(k) + size_, row(best));
      std::swap(order_[k], order_[best]);
      swaps_sign_ = -swaps_sign_;
    }
    for (Index i = k + 1; i < size_; ++i) {
      if (row(i)[k] == 0) continue;
      const double factor = row(i)[k] /= row(k)[k];
      for (Index j = k + 1; j < size_; ++j) row(i)[j] -= factor * row(k)[j];
    }
    return row(k)[k];
  }

  const Matrix& matrix_;
  Index size_;
  std::vector<double> lu_;
  std::vector<Index> order_;
  int swaps_sign_ = 1;
};

}  // namespace

std::unique_ptr<Factorization> make_dense_lu(const Matrix& matrix) {
  return std::make_unique<DenseLu>(matrix);
}

}  // namespace qrcuda::linear
