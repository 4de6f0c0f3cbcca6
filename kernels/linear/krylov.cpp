#include "kernels/linear/krylov.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/support/stop_scope.hpp"
#include "core/system/state.hpp"
#include "core/system/structure/matching.hpp"
#include "kernels/linear/row_partition.hpp"
#include "kernels/step_rules.hpp"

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

// The rows in breadth-first order. A front of the search is about as wide as a separator.
struct Search {
  std::vector<Index> rows;
  double mean_width;
};

Search search_from_first_row(const Matrix& a, const std::vector<Index>& row_of) {
  std::vector<Index> distance(a.row_count(), -1), queue;
  size_t next = 0;
  Index fronts = 0;
  // With entries that point one way, it may take more than one start to reach every row.
  for (Index start = 0; start < a.row_count(); ++start) {
    if (distance[start] >= 0) continue;
    distance[start] = 0;
    for (queue.push_back(start); next < queue.size(); ++next) {
      for (const Index column : a.columns_of(queue[next])) {
        if (distance[row_of[column]] >= 0) continue;
        distance[row_of[column]] = distance[queue[next]] + 1;
        queue.push_back(row_of[column]);
      }
    }
    fronts = std::max(fronts, distance[queue.back()] + 1);
  }
  return {std::move(queue), double(a.row_count()) / fronts};
}

// Between the numbers of neighbouring rows.
double mean_distance(const Matrix& a, const std::vector<Index>& row_of) {
  double sum = 0;
  for (Index i = 0; i < a.row_count(); ++i) {
    for (const Index column : a.columns_of(i)) sum += std::abs(row_of[column] - i);
  }
  return sum / double(a.columns.size());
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

}  // namespace

std::unique_ptr<Krylov> Krylov::make(const Matrix& matrix, const std::vector<double>& row_scale) {
  // A network has fewer entries in each row than a mesh. Its factors stay sparse however wide it
  // is, unless it has many long links.
  constexpr double tree_entries = 3, mesh_entries = 4.5, most_entries = 50, least_width = 30;
  const double entries = double(matrix.columns.size()) / matrix.row_count();
  if (entries <= tree_entries || entries > most_entries) return nullptr;
  const std::vector<Index> diagonal = dominant_diagonal(matrix);
  if (diagonal.empty()) return nullptr;
  const std::vector<Index> row_of = invert(diagonal, matrix.row_count());
  auto [rows, mean_width] = search_from_first_row(matrix, row_of);
  if (mean_width < least_width || (entries < mesh_entries && !fills_heavily(matrix)))
    return nullptr;
  // The model's own order is kinder to the caches, if it keeps neighbours together.
  if (mean_distance(matrix, row_of) < 2 * mean_width) std::iota(rows.begin(), rows.end(), 0);
  std::vector<Index> columns(rows.size());
  std::ranges::transform(rows, columns.begin(), [&](Index row) { return diagonal[row]; });
  return std::make_unique<Krylov>(matrix, row_scale, std::move(rows), std::move(columns));
}

Krylov::Krylov(const Matrix& matrix, const std::vector<double>& row_scale, std::vector<Index> rows,
               std::vector<Index> columns)
    : matrix_(matrix),
      row_scale_(row_scale),
      rows_(std::move(rows)),
      columns_(std::move(columns)),
      is_in_order_(std::ranges::is_sorted(columns_)) {}

// The multigrid of an earlier matrix serves for as long as it keeps its pace.
bool Krylov::solve(std::span<const double> right_side, std::span<double> solution, double reduction,
                   int threads) {
  threads_ = threads;
  if (multigrid_) {
    const double pace = iterate(right_side, solution, reduction);
    if (pace > 2 * fresh_pace_) multigrid_.reset();
    if (pace < infinity) return true;
  }
  while (!stop_is_requested()) {
    fresh_pace_ = build() ? std::max(iterate(right_side, solution, reduction), 1.0) : infinity;
    if (fresh_pace_ < infinity) return true;
    using enum Multigrid::Prolongation;
    if (is_symmetric_ || std::exchange(prolongation_, Plain) == Plain) break;
  }
  multigrid_.reset();
  return false;
}

bool Krylov::build() {
  multigrid_.reset();
  multigrid_ = Multigrid::make(with_diagonal_first(), prolongation_, threads_);
  for (auto* vector :
       {&remainder_, &direction_, &step_, &image_, &other_image_, &ordered_remainder_})
    vector->resize(rows_.size());
  if (!is_in_order_) ordered_step_.resize(rows_.size());
  return multigrid_ != nullptr;
}

// Rows keep their own sizes if that makes the matrix symmetric, as a balance's do. Otherwise those
// sizes may be arbitrary, and each row is divided by its diagonal.
Matrix Krylov::with_diagonal_first() {
  const Index size = matrix_.row_count();
  Matrix a{size, {0}};
  a.columns.reserve(matrix_.columns.size());
  a.values.reserve(matrix_.columns.size());
  inverse_diagonal_.resize(size);
  const std::vector<Index> place_of = invert(columns_, size);
  for (Index j = 0; j < size; ++j) {
    const Index i = rows_[j], first = a.row_start.back();
    for (Index k = matrix_.row_start[i]; k < matrix_.row_start[i + 1]; ++k) {
      a.columns.push_back(place_of[matrix_.columns[k]]);
      a.values.push_back(matrix_.values[k] / row_scale_[i]);
      if (a.columns.back() != j) continue;
      std::swap(a.columns.back(), a.columns[first]);
      std::swap(a.values.back(), a.values[first]);
    }
    a.row_start.push_back(static_cast<Index>(a.columns.size()));
    inverse_diagonal_[j] = 1 / a.values[first];
    const double sign = std::copysign(1, a.values[first]);
    for (Index k = first; k < a.row_start.back(); ++k) a.values[k] *= sign;
  }
  if ((is_symmetric_ = is_symmetric(a))) return a;
  for (Index j = 0; j < size; ++j) {
    for (Index k = a.row_start[j]; k < a.row_start[j + 1]; ++k)
      a.values[k] *= std::fabs(inverse_diagonal_[j]);
  }
  return a;
}

void Krylov::precondition(std::span<const double> remainder, std::span<double> correction) {
  const RowPartition partition(matrix_.row_count(), threads_);
  partition.each_row([&](Index k) {
    ordered_remainder_[k] = remainder[rows_[k]] * inverse_diagonal_[k] / row_scale_[rows_[k]];
  });
  multigrid_->apply(ordered_remainder_, is_in_order_ ? correction : ordered_step_, threads_);
  if (!is_in_order_)
    partition.each_row([&](Index k) { correction[columns_[k]] = ordered_step_[k]; });
}

double Krylov::dot(std::span<const double> a, std::span<const double> b) const {
  return RowPartition(matrix_.row_count(), threads_).reduce([&](Index first, Index last) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index k = first; k < last; ++k) sum += a[k] * b[k];
    return sum;
  });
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
  direction_ = remainder_;
  const RowPartition partition(matrix_.row_count(), threads_);
  double cycles = 0, after_first = 0, least = 0, pace = 0;
  // Moves along the preconditioned vector, and returns how far. Sets the pace if that is the end.
  const auto move = [&](std::span<const double> along, std::vector<double>& image,
                        const auto& length_of) {
    precondition(along, step_);
    partition.each_row([&](Index i) { image[i] = matrix_.row_times(i, step_); });
    const double length = length_of(image);
    const auto advance = [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        solution[i] += start * length * step_[i];
        remainder_[i] -= length * image[i];
      }
      return largest_magnitude(std::span(remainder_).subspan(first, last - first));
    };
    const double left = partition.reduce(advance, worse);
    // A smooth right side is small beside what the first cycle leaves, so progress counts from
    // that.
    if (cycles == 0) after_first = least = left;
    least = std::min(least, left);
    const bool is_slow =
        ++cycles > cycles_to_settle + most_cycles_per_digit * std::log10(after_first / least);
    if (left <= reduction) {
      pace = cycles / -std::log10(reduction);

    } else if (is_slow || !std::isfinite(left) || stop_is_requested()) {
      pace = infinity;
    }
    return length;
  };
  for (double rho = dot(right_side, remainder_);;) {
    const double alpha =
        move(direction_, image_, [&](const auto& image) { return rho / dot(right_side, image); });
    if (pace > 0) return pace;
    const double omega = move(remainder_, other_image_, [&](const auto& image) {
      return dot(image, remainder_) / dot(image, image);
    });
    if (pace > 0) return pace;
    const double previous = std::exchange(rho, dot(right_side, remainder_));
    const double beta = rho / previous * alpha / omega;
    partition.each_row([&](Index i) {
      direction_[i] = remainder_[i] + beta * (direction_[i] - omega * image_[i]);
    });
  }
}

}  // namespace qrcuda::linear
