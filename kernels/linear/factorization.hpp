#pragma once

#include <algorithm>
#include <memory>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "core/system/operator.hpp"

namespace qrcuda::linear {

// Compressed rows; the columns of a row are in any order.
struct Matrix {
  Index column_count = 0;
  std::vector<Index> row_start, columns;
  std::vector<double> values;

  Index row_count() const { return static_cast<Index>(row_start.size()) - 1; }
  std::span<const Index> columns_of(Index row) const {
    return {columns.data() + row_start[row], columns.data() + row_start[row + 1]};
  }
  double row_times(Index row, std::span<const double> x) const {
    double sum = 0;
    for (Index k = row_start[row]; k < row_start[row + 1]; ++k) sum += values[k] * x[columns[k]];
    return sum;
  }
};

// NaN wins.
double largest_magnitude(std::span<const double> values);

// The pattern of the diagonal block whose rows have these starts, and that begins at `first`.
inline Matrix diagonal_block(std::span<const Index> row_start, std::span<const Index> columns,
                             Index first) {
  Matrix block{static_cast<Index>(row_start.size()) - 1,
               {row_start.begin(), row_start.end()},
               {columns.begin() + row_start.front(), columns.begin() + row_start.back()}};
  for (Index& start : block.row_start) start -= row_start.front();
  for (Index& column : block.columns) column -= first;
  return block;
}

// Factors of a matrix that outlives them, and whose values may change but not its pattern.
// Running out of memory is std::bad_alloc; a singular matrix is no error.
class Factorization {
 public:
  virtual ~Factorization() = default;
  virtual std::string_view name() const = 0;

  // Whether the matrix has full rank, as far as this method can tell. If not, only QR can solve.
  virtual bool factor() = 0;
  // If it can: like factor(), but only for the pivots, with which refactor() is to take other
  // values.
  virtual bool can_weigh_pivots() const { return false; }
  virtual bool choose_pivots() { return false; }
  // Like factor(), but with the pivots that are at hand, which may be poor. False also where a
  // method cannot do that.
  virtual bool refactor() { return false; }
  // Whether factoring costs many solves, so that old factors are worth refining with.
  virtual bool is_costly() const { return false; }
  // Of the factors; 0 where a method does not count them.
  virtual size_t entry_count() const { return 0; }
  virtual void solve(std::span<const double> right_side, std::span<double> solution) = 0;
  // Of a matrix that has full rank: 1 or -1, or 0 where a method cannot tell.
  virtual int determinant_sign() const { return 0; }
};

// 1 for an even permutation, and -1 for an odd one.
int permutation_sign(std::span<const Index> order);

template <class Factor>
int sign_of_product(Index size, const Factor& factor_of) {
  bool is_negative = false;
  for (Index k = 0; k < size; ++k) is_negative ^= factor_of(k) < 0;
  return is_negative ? -1 : 1;
}

// LU with a ratio of smallest to largest pivot below this is taken as singular.
inline constexpr double least_pivot_ratio = 1e-15;

// Asks for each pivot in turn, and stops at one that is 0.
template <class Pivot>
bool has_sound_pivots(Index size, const Pivot& pivot_of) {
  double smallest = infinity, largest = 0;
  for (Index k = 0; k < size; ++k) {
    const double pivot = std::fabs(pivot_of(k));
    if (!(pivot > 0)) return false;
    smallest = std::min(smallest, pivot);
    largest = std::max(largest, pivot);
  }
  return smallest >= least_pivot_ratio * largest;
}

// The rows before a lower triangular tail, such as that of the intermediates.
Index core_size(const Matrix& matrix);
bool is_dense(const Matrix& matrix);
bool is_narrow_band(const Matrix& matrix);
// Its sparse factors, by AMD's prediction.
bool fills_heavily(const Matrix& matrix);

inline constexpr Index largest_dense = 24;

// Whichever of the next ones suits the pattern.
std::unique_ptr<Factorization> make_lu(const Matrix& matrix);
std::unique_ptr<Factorization> make_dense_lu(const Matrix& matrix);
std::unique_ptr<Factorization> make_band_lu(const Matrix& matrix);
std::unique_ptr<Factorization> make_lapack_lu(const Matrix& matrix);
std::unique_ptr<Factorization> make_klu_lu(const Matrix& matrix);
// KLU, or UMFPACK where the factors would fill in heavily.
std::unique_ptr<Factorization> make_sparse_lu(const Matrix& matrix);
std::unique_ptr<Factorization> make_umfpack_lu(const Matrix& matrix);
// LDL' of a symmetric matrix, without pivoting. It fails at a pivot of 0, or if it would fill in
// heavily.
std::unique_ptr<Factorization> make_sparse_ldl(const Matrix& matrix);
// Rank-revealing, and for any shape: it solves in the least-squares sense, with zeros for the
// columns that depend on others.
std::unique_ptr<Factorization> make_sparse_qr(const Matrix& matrix);
// For a matrix known to be singular, where plain QR may take rounding errors for pivots. Directions
// weaker than `damping` are left out of the solution, so what the equations leave open stays put.
std::unique_ptr<Factorization> make_damped_qr(const Matrix& matrix, double damping);
// One whose factor() fails soon after a stop is requested. The maker's caller owns what it makes.
using MakeFactorization = Factorization* (*)(const Matrix*);
std::unique_ptr<Factorization> make_abandonable(const Matrix& matrix, MakeFactorization make);
// METIS's nested dissection of a pattern and its transpose. False if memory runs out.
bool order_by_dissection(Index size, Index* column_start, Index* rows, Index* order);
// A right side with a part along every direction: random signs, and sizes near 1.
std::vector<double> noise(Index size, std::mt19937& random);
// Random weights for the rows, with which they add up to 0; tiny if the rows are independent.
std::vector<std::vector<double>> cancelling_combinations(const Matrix& matrix, size_t count);

}  // namespace qrcuda::linear
