#include "kernels/linear/multigrid.hpp"

#include <algorithm>

#include "system/buckets.hpp"
#include "system/state.hpp"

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
  Matrix finish() && { return std::move(matrix_); }

 private:
  Matrix matrix_;
  std::vector<Index> place_;
};

// By entry: whether the row's error follows that neighbour's.
Flags strong_entries(const Matrix& a) {
  constexpr double least_share = 0.25;
  Flags is_strong(a.columns.size(), 0);
  for (Index i = 0; i < a.row_count(); ++i) {
    const Index diagonal = a.row_start[i], end = a.row_start[i + 1];
    double strongest = 0.02 * a.values[diagonal];
    for (Index k = diagonal + 1; k < end; ++k) strongest = std::max(strongest, -a.values[k]);
    for (Index k = diagonal + 1; k < end; ++k)
      is_strong[k] = -a.values[k] >= least_share * strongest ? 1 : 0;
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
Matrix make_prolongation(const Matrix& a) {
  constexpr double damping = 2.0 / 3;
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
      if (is_strong[k] != 0 && theirs >= 0)
        p.add(theirs, -damping * a.values[k] / std::max(lumped, -strong));
    }
    p.end_row();
  }
  return std::move(p).finish();
}

// P' A P, with each row's diagonal first.
Matrix galerkin_product(const Matrix& a, const Matrix& p) {
  RowWriter writer(p.column_count, 3 * p.columns.size());
  for (Index i = 0; i < a.row_count(); ++i) {
    for (Index k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
      writer.add_row(p, a.columns[k], a.values[k]);
    writer.end_row();
  }
  const Matrix ap = std::move(writer).finish();
  const Transpose r = transpose(p.row_start, p.columns, p.column_count);
  RowWriter coarse(p.column_count, p.columns.size());
  for (Index i = 0; i < p.column_count; ++i) {
    coarse.add(i, 0);
    for (Index k = r.column_start[i]; k < r.column_start[i + 1]; ++k)
      coarse.add_row(ap, r.rows[k], p.values[r.source[k]]);
    coarse.end_row();
  }
  return std::move(coarse).finish();
}

}  // namespace

std::unique_ptr<Multigrid> Multigrid::make(Matrix matrix) {
  auto made = std::make_unique<Multigrid>();
  while (matrix.row_count() > largest_coarsest) {
    Level& level = made->levels_.emplace_back(Level{std::move(matrix)});
    const Matrix& a = level.matrix;
    for (Index i = 0; i < a.row_count(); ++i) {
      if (!(a.values[a.row_start[i]] > 0)) return nullptr;
      level.inverse_diagonal.push_back(1 / a.values[a.row_start[i]]);
    }
    level.prolongation = make_prolongation(a);
    matrix = galerkin_product(a, level.prolongation);
    if (matrix.row_count() > 0.7 * a.row_count() || matrix.columns.size() > 2 * a.columns.size())
      return nullptr;
    level.next_right_side.resize(matrix.row_count());
    level.next_solution.resize(matrix.row_count());
  }
  made->coarsest_ = std::move(matrix);
  if (made->coarsest_.row_count() == 0) return made;
  made->coarsest_lu_ = make_klu_lu(made->coarsest_);
  return made->coarsest_lu_->factor() ? std::move(made) : nullptr;
}

// Gauss-Seidel forwards on the way down, and backwards on the way up.
void Multigrid::cycle(size_t depth, std::span<const double> right_side, std::span<double> x) {
  if (depth == levels_.size()) {
    if (coarsest_lu_) coarsest_lu_->solve(right_side, x);
    return;
  }
  Level& level = levels_[depth];
  const Matrix &a = level.matrix, &p = level.prolongation;
  const auto relax = [&](Index i) {
    x[i] += (right_side[i] - a.row_times(i, x)) * level.inverse_diagonal[i];
  };
  std::ranges::fill(x, 0);
  for (Index i = 0; i < a.row_count(); ++i) relax(i);
  std::ranges::fill(level.next_right_side, 0);
  for (Index i = 0; i < a.row_count(); ++i) {
    const double remainder = right_side[i] - a.row_times(i, x);
    for (Index k = p.row_start[i]; k < p.row_start[i + 1]; ++k)
      level.next_right_side[p.columns[k]] += p.values[k] * remainder;
  }
  cycle(depth + 1, level.next_right_side, level.next_solution);
  for (Index i = 0; i < a.row_count(); ++i) x[i] += p.row_times(i, level.next_solution);
  for (Index i = a.row_count() - 1; i >= 0; --i) relax(i);
}

}  // namespace qrcuda::linear
