#include <algorithm>

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

// How far the entries may lie from the diagonal.
struct Band {
  Index below = 1, above = 1;
};

// The commonest, of a chain with so many unknowns at each link, for which the loops unroll.
template <Index Width>
struct FixedBand {
  static constexpr Index below = Width, above = Width;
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
template <class Widths>
class BandLu : public Factorization {
 public:
  BandLu(const Matrix& matrix, Widths band)
      : matrix_(matrix),
        size_(matrix.column_count),
        band_(band),
        lu_(size_t(size_ + band_.below) * (band_.below + bandwidth() + 1)),
        padded_(size_ + bandwidth()),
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
    // The band is padded, so that every row's loops have the same length. Each row waits for the
    // one before it, whose result therefore stays in a register.
    std::ranges::copy(right_side, padded_.begin());
    double* const y = padded_.data();
    double last = y[0];
    for (Index k = 0; k < size_; ++k) {
      if (swapped_with_[k] != k) std::swap(last, y[swapped_with_[k]]);
      const double known = y[k] = last;
      last = y[k + 1] - row(k + 1)[k] * known;
      for (Index d = 2; d <= band_.below; ++d) y[k + d] -= row(k + d)[k] * known;
    }
    std::fill(padded_.begin() + size_, padded_.end(), 0);
    last = 0;
    for (Index i = size_ - 1; i >= 0; --i) {
      double sum = y[i] * row(i)[i];
      for (Index d = bandwidth(); d > 1; --d) sum -= row(i)[i + d] * y[i + d];
      x[i] = y[i] = last = sum - row(i)[i + 1] * last;
    }
  }

  int determinant_sign() const override {
    return sign_of_product(size_, [&](Index k) {
      const double diagonal = lu_[size_t(k) * (band_.below + bandwidth() + 1) + band_.below];
      return swapped_with_[k] == k ? diagonal : -diagonal;
    });
  }

 private:
  // Of U, which swapping rows widens.
  Index bandwidth() const { return band_.below + band_.above; }
  // Indexed by column, within the band.
  double* row(Index i) {
    return lu_.data() + size_t(i) * (band_.below + bandwidth()) + band_.below;
  }

  // Divides the pivot's row by it, leaves 1 over it on the diagonal, and returns it.
  double eliminate(Index k) {
    Index best = k;
    for (Index d = 1; d <= band_.below; ++d) {
      if (std::fabs(row(k + d)[k]) > std::fabs(row(best)[k])) best = k + d;
    }
    swapped_with_[k] = best;
    if (best != k) std::swap_ranges(row(k) + k, row(k) + k + bandwidth() + 1, row(best) + k);
    const double pivot = row(k)[k];
    const double inverse = row(k)[k] = 1 / pivot;
    for (Index d = 1; d <= band_.below; ++d) {
      const double factor = row(k + d)[k] *= inverse;
      for (Index j = 1; j <= bandwidth(); ++j) row(k + d)[k + j] -= factor * row(k)[k + j];
    }
    for (Index j = 1; j <= bandwidth(); ++j) row(k)[k + j] *= inverse;
    return pivot;
  }

  const Matrix& matrix_;
  Index size_;
  Widths band_;
  std::vector<double> lu_, padded_;
  std::vector<Index> swapped_with_;
};

template <class Widths>
std::unique_ptr<Factorization> factor_in(const Matrix& matrix, Widths band) {
  return std::make_unique<BandLu<Widths>>(matrix, band);
}

}  // namespace

bool is_narrow_band(const Matrix& matrix) {
  const auto [below, above] = band_of(matrix);
  const double work = double(matrix.row_count()) * (below + 1) * (below + above + 1);
  return work <= 10 * double(matrix.columns.size());
}

std::unique_ptr<Factorization> make_band_lu(const Matrix& matrix) {
  const Band band = band_of(matrix);
  switch (std::max(band.below, band.above)) {
    case 1: return factor_in(matrix, FixedBand<1>{});
    case 2: return factor_in(matrix, FixedBand<2>{});
    case 3: return factor_in(matrix, FixedBand<3>{});
    case 4: return factor_in(matrix, FixedBand<4>{});
    default: return factor_in(matrix, band);
  }
}

}  // namespace qrcuda::linear
