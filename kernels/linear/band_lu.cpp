#include <algorithm>

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

// How far the entries lie from the diagonal.
struct Band {
  Index below = 0, above = 0;
};

Band band_of(const Matrix& matrix) {
  Band band;
  for (Index i = 0; i < matrix.row_count(); ++i) {
    for (Index k = matrix.row_start[i]; k < matrix.row_start[i + 1]; ++k) {
      band.below = std::max(band.below, i - matrix.columns[k]);
      band.above = std::max(band.above, matrix.columns[k] - i);
    }
  }
  return band;
}

// For bands so narrow that a call to the BLAS for each row would cost more than the arithmetic.
class BandLu : public Factorization {
 public:
  explicit BandLu(const Matrix& matrix)
      : matrix_(matrix),
        size_(matrix.column_count),
        band_(band_of(matrix)),
        reach_(band_.below + band_.above),
        lu_(size_t(size_) * (band_.below + reach_ + 1)),
        swapped_with_(size_) {}

  std::string_view name() const override { return "band LU"; }

  bool factor() override {
    std::ranges::fill(lu_, 0);
    for (Index i = 0; i < size_; ++i) {
      for (Index k = matrix_.row_start[i]; k < matrix_.row_start[i + 1]; ++k) {
        row(i)[matrix_.columns[k]] = matrix_.values[k];
      }
    }
    return has_sound_pivots(size_, [&](Index k) { return eliminate(k); });
  }

  void solve(std::span<const double> right_side, std::span<double> x) override {
    std::ranges::copy(right_side, x.begin());
    for (Index k = 0; k < size_; ++k) {
      std::swap(x[k], x[swapped_with_[k]]);
      for (Index i = k + 1; i <= last(k, band_.below); ++i) x[i] -= row(i)[k] * x[k];
    }
    for (Index i = size_ - 1; i >= 0; --i) {
      double sum = x[i];
      for (Index j = last(i, reach_); j > i; --j) sum -= row(i)[j] * x[j];
      x[i] = sum * row(i)[i];
    }
  }

 private:
  // Indexed by column, within the band.
  double* row(Index i) { return lu_.data() + size_t(i) * (band_.below + reach_) + band_.below; }
  Index last(Index k, Index distance) const { return std::min(k + distance, size_ - 1); }

  // Leaves 1 over the pivot on the diagonal, and returns the pivot.
  double eliminate(Index k) {
    const Index last_row = last(k, band_.below), end = last(k, reach_) + 1;
    Index& best = swapped_with_[k] = k;
    for (Index i = k + 1; i <= last_row; ++i) {
      if (std::fabs(row(i)[k]) > std::fabs(row(best)[k])) best = i;
    }
    if (best != k) std::swap_ranges(row(k) + k, row(k) + end, row(best) + k);
    const double pivot = row(k)[k];
    const double inverse = row(k)[k] = 1 / pivot;
    for (Index i = k + 1; i <= last_row; ++i) {
      const double factor = row(i)[k] *= inverse;
      for (Index j = k + 1; j < end; ++j) row(i)[j] -= factor * row(k)[j];
    }
    return pivot;
  }

  const Matrix& matrix_;
  Index size_;
  Band band_;
  Index reach_;  // Of U, which swapping rows widens.
  std::vector<double> lu_;
  std::vector<Index> swapped_with_;
};

}  // namespace

bool is_narrow_band(const Matrix& matrix) {
  const auto [below, above] = band_of(matrix);
  const double work = double(matrix.row_count()) * (below + 1) * (below + above + 1);
  return work <= 10 * double(matrix.columns.size());
}

std::unique_ptr<Factorization> make_band_lu(const Matrix& matrix) {
  return std::make_unique<BandLu>(matrix);
}

}  // namespace qrcuda::linear
