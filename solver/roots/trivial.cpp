#include "solver/roots/trivial.hpp"

#include <algorithm>
#include <numeric>

#include "core/system/traced.hpp"

namespace qrcuda {
namespace {

using Point = std::span<const double>;

std::vector<reference::Traced> rows_at(const Batch& batch, Point x, int threads,
                                       const Flags& wanted = {}) {
  std::vector<reference::Traced> point;
  point.reserve(x.size());
  for (const double value : x) point.push_back({value});
  return trace_rows(batch, point, threads, wanted);
}

// The vanished rows that may depend on a variable.
Flags rows_using(const Batch& batch, Index variable, const Flags& vanished) {
  Flags rows(batch.size(), 0);
  for (Index row = 0; row < batch.size(); ++row) {
    for (Index k = batch.row_start[row]; vanished[row] != 0 && k < batch.row_start[row + 1]; ++k) {
      const Index j = batch.columns[k];  // It may be an input's, beyond the rows.
      if (j == variable || (j < batch.size() && batch.assigned[j] != 0)) rows[row] = 1;
    }
  }
  return rows;
}

// A component that is not fed also has rows that vanish with it, but it never feeds itself: each of
// its terms in a row has the same sign. So look for terms that cancel as one variable leaves 0.
Triviality find_washout(const Batch& batch, Point start, Point root, int threads) {
  const Index free_size = batch.free_size();
  std::vector<double> zeroed(root.begin(), root.end());
  std::vector<Index> vanished;
  for (Index j = 0; j < free_size; ++j) {
    if (!has_vanished(start[j], root[j])) continue;
    vanished.push_back(j);
    zeroed[j] = 0;
  }
  if (vanished.empty()) return {};
  constexpr size_t most_looks = 40;
  const std::vector<reference::Traced> at_zero = rows_at(batch, zeroed, threads);
  Triviality found{.vanished_rows = Flags(batch.size(), 0)};
  for (Index row = 0; row < free_size; ++row)
    found.vanished_rows[row] = at_zero[row].size == 0 ? 1 : 0;
  for (size_t k = 0; k < vanished.size(); k += 1 + vanished.size() / most_looks) {
    const Index j = vanished[k];
    zeroed[j] = 1e-9 * start[j];
    const std::vector<reference::Traced> seeded =
        rows_at(batch, zeroed, threads, rows_using(batch, j, found.vanished_rows));
    zeroed[j] = 0;
    for (Index row = 0; row < free_size; ++row) {
      if (!(std::fabs(seeded[row].value) < 0.9999 * seeded[row].size)) continue;
      found.kind = Triviality::Kind::Washout;
      if (found.variables.empty() || found.variables.back() != j) found.variables.push_back(j);
    }
  }
  return found;
}

Triviality find_coincidence(const Batch& batch, Point start, Point root) {
  std::vector<Index> order(batch.free_size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index j) { return root[j]; });
  const auto have_met = [&](size_t k) {
    return k < order.size() && k > 0 && root[order[k]] != 0 &&
           root[order[k]] - root[order[k - 1]] <= 1e-4 * std::fabs(root[order[k]]);
  };
  Triviality found;
  size_t groups = 0;
  for (size_t k = 0; k < order.size(); ++k) {
    // A multiple root is found to a few digits only.
    const bool is_zero = std::fabs(root[order[k]]) < 1e-5 * std::fabs(start[order[k]]);
    if (is_zero || have_met(k) || have_met(k + 1)) found.variables.push_back(order[k]);
    if (is_zero || (have_met(k) && !have_met(k + 1))) ++groups;
  }
  // In a large singular block, a few equal values mean nothing.
  const bool are_most = found.variables.size() >= 2 && 2 * found.variables.size() > order.size();
  const bool are_many = groups >= 2 && 4 * found.variables.size() >= order.size();
  if (!are_most && !are_many) return {};
  found.kind = Triviality::Kind::Coincidence;
  std::ranges::sort(found.variables);
  return found;
}

}  // namespace

Triviality find_triviality(const Batch& batch, Point start, Point root, bool is_singular,
                           int threads) {
  Triviality washout = find_washout(batch, start, root, threads);
  return washout || !is_singular ? washout : find_coincidence(batch, start, root);
}

}  // namespace qrcuda
