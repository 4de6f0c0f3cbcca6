#include "kernels/linear/krylov.hpp"

#include <algorithm>
#include <utility>

#include "system/matching.hpp"
#include "system/state.hpp"

namespace qrcuda::linear {
namespace {

// By row, the column of its largest entry; empty unless those are all different, and nearly all
// about as large as the rest of their rows. A row such as `u[0] = u[1]` takes what is left.
std::vector<Index> dominant_diagonal(const Matrix& a) {
  const Index size = a.row_count();
  std::vector<Index> diagonal(size, -1);
  Flags is_taken(size, 0);
  Index weak_rows = 0;
  for (const bool takes_ties : {false, true}) {
    for (Index i = 0; i < size; ++i) {
      if (diagonal[i] >= 0) continue;
      double largest = 0, second = 0, sum = 0;
      Index best = -1;
      for (Index k = a.row_start[i]; k < a.row_start[i + 1]; ++k) {
        const double magnitude = std::fabs(a.values[k]);
        sum += magnitude;
        if (takes_ties && is_taken[a.columns[k]] != 0) continue;
        second = std::max(second, std::min(magnitude, largest));
        if (magnitude > largest) best = a.columns[k];
        largest = std::max(largest, magnitude);
      }
      if (!takes_ties && second > 0.7 * largest) continue;
      if (best < 0 || std::exchange(is_taken[best], 1) != 0) return {};
      diagonal[i] = best;
      if (largest < 0.7 * (sum - largest) && ++weak_rows > size / 20) return {};
    }
  }
  return diagonal;
}

// Of the fronts of a breadth-first search, which is about the size of a separator.
double mean_width(const Matrix& a, const std::vector<Index>& row_of) {
  std::vector<Index> distance(a.row_count(), -1), queue{0};
  distance[0] = 0;
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const Index column : a.columns_of(queue[next])) {
      if (distance[row_of[column]] >= 0) continue;
      distance[row_of[column]] = distance[queue[next]] + 1;
      queue.push_back(row_of[column]);
    }
  }
  return double(queue.size()) / (distance[queue.back()] + 1);
}

// Of a sample of the rows, whose diagonals come first.
bool is_symmetric(const Matrix& a) {
  for (Index i = 0; i < a.row_count(); i += a.row_count() / 1000 + 1) {
    for (Index k = a.row_start[i] + 1; k < a.row_start[i + 1]; ++k) {
      const std::span<const Index> theirs = a.columns_of(a.columns[k]);
      const auto mirror = std::ranges::find(theirs, i);
      const double value = mirror == theirs.end() ? 0 : a.values[&*mirror - a.columns.data()];
      if (std::fabs(value - a.values[k]) > 0.1 * a.values[a.row_start[i]]) return false;
    }
  }
  return true;
}

double dot(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t k = 0; k < a.size(); ++k) sum += a[k] * b[k];
  return sum;
}

}  // namespace

std::unique_ptr<Krylov> Krylov::make(const Matrix& matrix, const std::vector<double>& row_scale) {
  // A network has fewer entries in each row, and its factors stay sparse however wide it is.
  constexpr double least_entries = 4.5, most_entries = 50, least_width = 30;
  const double entries = double(matrix.columns.size()) / matrix.row_count();
  if (entries < least_entries || entries > most_entries) return nullptr;
  std::vector<Index> diagonal = dominant_diagonal(matrix);
  if (diagonal.empty() || mean_width(matrix, invert(diagonal, matrix.row_count())) < least_width)
    return nullptr;
  return std::make_unique<Krylov>(matrix, row_scale, std::move(diagonal));
}

Krylov::Krylov(const Matrix& matrix, const std::vector<double>& row_scale,
               std::vector<Index> diagonal)
    : matrix_(matrix), row_scale_(row_scale), diagonal_(std::move(diagonal)) {}

// The multigrid of an earlier matrix serves for as long as it keeps its pace.
bool Krylov::solve(std::span<const double> right_side, std::span<double> solution,
                   double reduction) {
  if (multigrid_) {
    const double pace = iterate(right_side, solution, reduction);
    if (pace > 2 * fresh_pace_) multigrid_.reset();
    if (pace < infinity) return true;
  }
  if (!build()) return false;
  fresh_pace_ = std::max(iterate(right_side, solution, reduction), 1.0);
  if (fresh_pace_ == infinity) multigrid_.reset();
  return fresh_pace_ < infinity;
}

bool Krylov::build() {
  multigrid_ = Multigrid::make(with_diagonal_first());
  for (auto* vector :
       {&remainder_, &shadow_, &direction_, &step_, &image_, &other_image_, &permuted_})
    vector->resize(diagonal_.size());
  return multigrid_ != nullptr;
}

// Rows keep their own sizes if that makes the matrix symmetric, as a balance's do. Otherwise those
// sizes may be arbitrary, and each row is divided by its diagonal.
Matrix Krylov::with_diagonal_first() {
  const Index size = matrix_.row_count();
  Matrix a{size, {0}};
  a.columns.reserve(matrix_.columns.size());
  a.values.reserve(matrix_.columns.size());
  row_factor_.resize(size);
  const std::vector<Index> row_of = invert(diagonal_, size);
  for (Index j = 0; j < size; ++j) {
    const Index i = row_of[j], first = a.row_start.back();
    for (Index k = matrix_.row_start[i]; k < matrix_.row_start[i + 1]; ++k) {
      a.columns.push_back(matrix_.columns[k]);
      a.values.push_back(matrix_.values[k] / row_scale_[i]);
      if (a.columns.back() != j) continue;
      std::swap(a.columns.back(), a.columns[first]);
      std::swap(a.values.back(), a.values[first]);
    }
    a.row_start.push_back(static_cast<Index>(a.columns.size()));
    row_factor_[i] = std::copysign(1, a.values[first]);
    for (Index k = first; k < a.row_start.back(); ++k) a.values[k] *= row_factor_[i];
  }
  if (is_symmetric(a)) return a;
  for (Index j = 0; j < size; ++j) {
    const double inverse = 1 / a.values[a.row_start[j]];
    row_factor_[row_of[j]] *= inverse;
    for (Index k = a.row_start[j]; k < a.row_start[j + 1]; ++k) a.values[k] *= inverse;
  }
  return a;
}

void Krylov::precondition(std::span<const double> remainder, std::span<double> correction) {
  for (size_t i = 0; i < remainder.size(); ++i)
    permuted_[diagonal_[i]] = remainder[i] * row_factor_[i] / row_scale_[i];
  multigrid_->apply(permuted_, correction);
}

double Krylov::iterate(std::span<const double> right_side, std::span<double> solution,
                       double reduction) {
  // Beyond this pace a factorization is likely to be quicker.
  constexpr double most_cycles_per_digit = 8, cycles_to_settle = 10;
  std::ranges::fill(solution, 0);
  const double start = largest_magnitude(right_side);
  if (start == 0) return 1;
  // At a size of 1, so that the dot products stay in range.
  std::ranges::transform(right_side, remainder_.begin(), [&](double b) { return b / start; });
  shadow_ = direction_ = remainder_;
  double cycles = 0, least = 1, pace = 0;
  // Moves along the preconditioned vector, and returns how far. Sets the pace if that is the end.
  const auto move = [&](std::span<const double> along, std::vector<double>& image,
                        const auto& length_of) {
    precondition(along, step_);
    for (Index i = 0; i < matrix_.row_count(); ++i) image[i] = matrix_.row_times(i, step_);
    const double length = length_of(image);
    for (size_t i = 0; i < solution.size(); ++i) {
      solution[i] += start * length * step_[i];
      remainder_[i] -= length * image[i];
    }
    const double left = largest_magnitude(remainder_);
    least = std::min(least, left);
    const bool is_slow = ++cycles > cycles_to_settle - most_cycles_per_digit * std::log10(least);
    if (left <= reduction) {
      pace = cycles / -std::log10(reduction);
    } else if (is_slow || !std::isfinite(left)) {
      pace = infinity;
    }
    return length;
  };
  for (double rho = dot(shadow_, remainder_);;) {
    const double alpha =
        move(direction_, image_, [&](const auto& image) { return rho / dot(shadow_, image); });
    if (pace > 0) return pace;
    const double omega = move(remainder_, other_image_, [&](const auto& image) {
      return dot(image, remainder_) / dot(image, image);
    });
    if (pace > 0) return pace;
    const double previous = std::exchange(rho, dot(shadow_, remainder_));
    const double beta = rho / previous * alpha / omega;
    for (size_t i = 0; i < solution.size(); ++i)
      direction_[i] = remainder_[i] + beta * (direction_[i] - omega * image_[i]);
  }
}

}  // namespace qrcuda::linear
