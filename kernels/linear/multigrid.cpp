#include "kernels/linear/multigrid.hpp"

#include <algorithm>
#include <utility>

#include "core/support/stop_scope.hpp"
#include "core/system/state.hpp"
#include "core/system/structure/buckets.hpp"
#include "kernels/linear/row_partition.hpp"

namespace qrcuda::linear {
namespace {

constexpr Index largest_coarsest = 400;

// Gathers one sparse row at a time at the end of a matrix.
class RowWriter {
 public:
  RowWriter(Index column_count, size_t expected_entries)
      : matrix_{column_count, {0}}, place_(column_count, -1) {
    matrix_.columns.reserve(expected_entries);
    matrix_.values.reserve(expected_entries);
  }

  void add(Index column, double value) {
    if (place_[column] >= matrix_.row_start.back()) {
      matrix_.values[place_[column]] += value;
      return;
    }
    place_[column] = static_cast<Index>(matrix_.columns.size());
    matrix_.columns.push_back(column);
    matrix_.values.push_back(value);
  }
  void add_row(const Matrix& from, Index row, double multiple) {
    for (Index k = from.row_start[row]; k < from.row_start[row + 1]; ++k)
      add(from.columns[k], multiple * from.values[k]);
  }
  void end_row() { matrix_.row_start.push_back(static_cast<Index>(matrix_.columns.size())); }
  // In place of end_row, for a matrix that never holds more than one.
  template <class Action>
  void take_row(const Action& action) {
    for (size_t k = 0; k < matrix_.columns.size(); ++k) {
      action(matrix_.columns[k], matrix_.values[k]);
      place_[matrix_.columns[k]] = -1;
    }
    matrix_.columns.clear();
    matrix_.values.clear();
  }
  Matrix finish() && { return std::move(matrix_); }

 private:
  Matrix matrix_;
  std::vector<Index> place_;
};

// By entry: whether the row's error follows that neighbour's. It has to be large in both their
// rows, or aggregates would straddle a jump in the coefficients.
Flags strong_entries(const Matrix& a) {
  constexpr double least_share = 0.25;
  std::vector<double> root_of_strongest(a.row_count());
  for (Index i = 0; i < a.row_count(); ++i) {
    double strongest = 0.02 * a.values[a.row_start[i]];
    for (Index k = a.row_start[i] + 1; k < a.row_start[i + 1]; ++k)
      strongest = std::max(strongest, -a.values[k]);
    root_of_strongest[i] = std::sqrt(strongest);
  }
  Flags is_strong(a.columns.size(), 0);
  for (Index i = 0; i < a.row_count(); ++i) {
    for (Index k = a.row_start[i] + 1; k < a.row_start[i + 1]; ++k) {
      const double bar = least_share * root_of_strongest[i] * root_of_strongest[a.columns[k]];
      is_strong[k] = -a.values[k] >= bar ? 1 : 0;
    }
  }
  return is_strong;
}

struct Aggregates {
  std::vector<Index> of;  // By row; -1 for one without strong neighbours, which smoothing solves.
  Index count = 0;
};

// A row whose neighbours are all free founds an aggregate with them. The others join a neighbour's.
Aggregates aggregate(const Matrix& a, const Flags& is_strong) {
  Aggregates founded{std::vector<Index>(a.row_count(), -1)};
  const auto for_neighbours = [&](Index i, const auto& action) {
    for (Index k = a.row_start[i]; k < a.row_start[i + 1]; ++k) {
      if (is_strong[k] != 0) action(a.columns[k]);
    }
  };
  for (Index i = 0; i < a.row_count(); ++i) {
    Index free = 0, taken = founded.of[i] >= 0 ? 1 : 0;
    if (taken == 0) for_neighbours(i, [&](Index j) { ++(founded.of[j] < 0 ? free : taken); });
    if (taken > 0 || free == 0) continue;
    founded.of[i] = founded.count++;
    for_neighbours(i, [&](Index j) { founded.of[j] = founded.of[i]; });
  }
  Aggregates joined = founded;
  for (Index i = 0; i < a.row_count(); ++i) {
    if (founded.of[i] >= 0) continue;
    for_neighbours(i, [&](Index j) { joined.of[i] = std::max(joined.of[i], founded.of[j]); });
  }
  return joined;
}

// Constant on each aggregate, and then smoothed by a damped Jacobi step along the strong entries.
Matrix make_prolongation(const Matrix& a, double damping) {
  const Flags is_strong = strong_entries(a);
  const Aggregates aggregates = aggregate(a, is_strong);
  RowWriter p(aggregates.count, 4 * size_t(a.row_count()));
  for (Index i = 0; i < a.row_count(); ++i) {
    double lumped = 0, strong = 0;
    for (Index k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
      (is_strong[k] != 0 ? strong : lumped) += a.values[k];
    if (aggregates.of[i] >= 0) p.add(aggregates.of[i], 1 - damping);
    for (Index k = a.row_start[i]; k < a.row_start[i + 1]; ++k) {
      const Index theirs = aggregates.of[a.columns[k]];
      if (damping > 0 && is_strong[k] != 0 && theirs >= 0)
        p.add(theirs, -damping * a.values[k] / std::max(lumped, -strong));
    }
    p.end_row();
  }
  return std::move(p).finish();
}

Matrix transposed(const Matrix& a) {
  Transpose pattern = transpose(a.row_start, a.columns, a.column_count);
  Matrix result{a.row_count(), std::move(pattern.column_start), std::move(pattern.rows)};
  result.values.reserve(a.values.size());
  for (const Index k : pattern.source) result.values.push_back(a.values[k]);
  return result;
}

Matrix stacked(std::vector<Matrix> parts) {
  Matrix whole = std::move(parts.front());
  for (Matrix& part : std::span(parts).subspan(1)) {
    const Index before = whole.row_start.back();
    for (const Index end : std::span(part.row_start).subspan(1))
      whole.row_start.push_back(before + end);
    whole.columns.insert(whole.columns.end(), part.columns.begin(), part.columns.end());
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
  }
  return whole;
}

// R A P, with each row's diagonal first.
Matrix galerkin_product(const Matrix& r, const Matrix& a, const Matrix& p, int threads) {
  std::vector<Matrix> parts(threads);
  parallel_for(parts.size(), threads, [&](size_t part) {
    RowWriter coarse(p.column_count, p.columns.size() / (part == 0 ? 1 : threads));
    RowWriter ra(a.column_count, 0);
    const auto edge = [&](size_t k) { return static_cast<Index>(k * r.row_count() / threads); };
    for (Index i = edge(part), end = edge(part + 1); i < end; ++i) {
      for (Index k = r.row_start[i]; k < r.row_start[i + 1]; ++k)
        ra.add_row(a, r.columns[k], r.values[k]);
      coarse.add(i, 0);
      ra.take_row([&](Index j, double value) { coarse.add_row(p, j, value); });
      coarse.end_row();
    }
    parts[part] = std::move(coarse).finish();
  });
  return stacked(std::move(parts));
}

double diagonal_of(const Matrix& a, Index row) { return a.values[a.row_start[row]]; }

void divide_by_diagonals(Matrix& rows, const Matrix& a) {
  for (Index i = 0; i < rows.row_count(); ++i) {
    const double inverse = 1 / diagonal_of(a, i);
    for (Index k = rows.row_start[i]; k < rows.row_start[i + 1]; ++k) rows.values[k] *= inverse;
  }
}

bool has_positive_diagonal(const Matrix& a) {
  for (Index i = 0; i < a.row_count(); ++i) {
    if (!(diagonal_of(a, i) > 0)) return false;
  }
  return true;
}

}  // namespace

Multigrid::ShortRows::ShortRows(const Matrix& matrix) : start(matrix.row_start) {
  entries.reserve(matrix.columns.size());
  for (size_t k = 0; k < matrix.columns.size(); ++k) add(matrix.columns[k], matrix.values[k]);
}

void Multigrid::Level::split(const Matrix& a) {
  for (ShortRows* part : {&lower, &upper}) part->entries.reserve(a.columns.size() / 2);
  for (ShortRows* part : {&lower, &upper, &outer}) part->start.reserve(a.row_start.size());
  const RowPartition partition(a.row_count(), 1);
  for (Index i = 0; i < a.row_count(); ++i) {
    const double inverse = -1 / diagonal_of(a, i);
    const auto [first, last] = partition.around(i);
    for (Index k = a.row_start[i] + 1; k < a.row_start[i + 1]; ++k) {
      const Index j = a.columns[k];
      (j < first || j >= last ? outer : j < i ? lower : upper).add(j, a.values[k] * inverse);
    }
    for (ShortRows* part : {&lower, &upper}) {
      const auto row = std::span(part->entries).subspan(part->start.back());
      const auto nearest =
          std::ranges::min_element(row, {}, [&](const auto& e) { return std::abs(e.column - i); });
      if (!row.empty()) std::swap(*nearest, row.back());
    }
    for (ShortRows* part : {&lower, &upper, &outer}) part->end_row();
  }
}

Matrix Multigrid::Level::coarsen(Matrix a, double damping, int threads) {
  threads = threads_for(10 * a.columns.size(), threads);
  Matrix p, r;
  const auto transfer = [&] {
    p = make_prolongation(a, damping);
    r = transposed(p);
  };
  parallel_for(2, threads, [&](size_t k) { k == 0 ? transfer() : split(a); });
  Matrix coarse = galerkin_product(r, a, p, std::max(threads, 1));
  const auto restrict = [&] {
    for (size_t k = 0; k < r.values.size(); ++k) r.values[k] *= diagonal_of(a, r.columns[k]);
    divide_by_diagonals(r, coarse);
    restriction = ShortRows(std::exchange(r, {}));
  };
  parallel_for(2, threads, [&](size_t k) {
    k == 0 ? restrict() : void(prolongation = ShortRows(std::exchange(p, {})));
  });
  remainder.resize(a.row_count());
  next_right_side.resize(coarse.row_count());
  next_solution.resize(coarse.row_count());
  return coarse;
}

std::unique_ptr<Multigrid> Multigrid::make(Matrix matrix, Prolongation kind, int threads) {
  auto made = std::make_unique<Multigrid>();
  while (has_positive_diagonal(matrix) && matrix.row_count() > largest_coarsest) {
    if (stop_is_requested()) return nullptr;
    const double rows = matrix.row_count(), entries = double(matrix.columns.size());
    // Of Jacobi's matrix: at most 2, and less for the wider stencils of coarse levels.
    const double spectral_radius = made->levels_.empty() ? 2 : 1.4;
    const double damping = kind == Prolongation::Smoothed ? 4 / (3 * spectral_radius) : 0;
    matrix = made->levels_.emplace_back().coarsen(std::move(matrix), damping, threads);
    if (matrix.row_count() > 0.7 * rows || double(matrix.columns.size()) > 2 * entries)
      return nullptr;
  }
  if (!has_positive_diagonal(matrix)) return nullptr;
  divide_by_diagonals(matrix, matrix);
  made->coarsest_ = std::move(matrix);
  if (made->coarsest_.row_count() == 0) return made;
  made->coarsest_lu_ = make_klu_lu(made->coarsest_);
  return made->coarsest_lu_->factor() ? std::move(made) : nullptr;
}

// Gauss-Seidel within each stretch: forwards on the way down, and backwards on the way up.
void Multigrid::cycle(size_t depth, std::span<const double> right_side, std::span<double> x,
                      int threads) {
  if (depth == levels_.size()) {
    if (coarsest_lu_) coarsest_lu_->solve(right_side, x);
    return;
  }
  Level& l = levels_[depth];
  const RowPartition rows(static_cast<Index>(x.size()), threads);
  rows.each_row([&](Index i) { x[i] = l.lower.plus(right_side[i], i, x); });
  rows.each_row([&](Index i) { l.remainder[i] = l.upper.plus(l.outer.plus(0, i, x), i, x); });
  RowPartition(static_cast<Index>(l.next_solution.size()), threads).each_row([&](Index i) {
    l.next_right_side[i] = l.restriction.plus(0, i, l.remainder);
  });
  cycle(depth + 1, l.next_right_side, l.next_solution, threads);
  std::vector<double>& corrected = l.remainder;
  rows.each_row([&](Index i) { corrected[i] = l.prolongation.plus(x[i], i, l.next_solution); });
  rows.each([&](Index first, Index last) {
    for (Index i = last - 1; i >= first; --i) {
      const double known = l.lower.plus(l.outer.plus(right_side[i], i, corrected), i, corrected);
      x[i] = l.upper.plus(known, i, x);
    }
  });
}

}  // namespace qrcuda::linear
