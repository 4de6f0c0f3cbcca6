#include "solver/roots/trivial.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/system/structure/buckets.hpp"
#include "core/system/traced.hpp"

namespace qrcuda {
namespace {

using Point = std::span<const double>;

// A point from which one variable at a time is moved. Only the rows that it reaches are evaluated.
class Seedbed {
 public:
  Seedbed(const Batch& batch, Point x, int threads)
      : batch_(batch),
        users_(transpose(batch.row_start, batch.columns, batch.size() + batch.input_count)),
        places_(batch.size()),
        point_(reference::as_traced(x)) {
    const std::vector<reference::Traced> rows = trace_rows(batch, point_, threads);
    vanished_rows.resize(batch.size());
    for (Index row = 0, end = batch.free_size(); row < end; ++row)
      vanished_rows[row] = rows[row].size == 0 ? 1 : 0;
    for (const Group& group : batch.groups) {
      for (Index k = 0; k < group.count(); ++k) places_[group.rows[k]] = {&group, k};
    }
  }

  // Whether terms of a vanished row cancel once the variable has this value.
  bool feeds_itself(Index variable, double seed) {
    std::vector<std::pair<Index, reference::Traced>> saved;
    std::set<Index> intermediates, rows;  // An intermediate uses only those before it.
    const auto move = [&](Index j, const reference::Traced& value) {
      saved.emplace_back(j, std::exchange(point_[j], value));
      for (const Index row : users_.rows_of(j)) {
        if (batch_.assigned[row] != 0 && row != j) intermediates.insert(row);
        if (vanished_rows[row] != 0) rows.insert(row);
      }
    };
    move(variable, {seed});
    for (const Index j : intermediates) {
      reference::Traced value = trace(j);
      value.value = -value.value;
      move(j, value);
    }
    const bool has_cancelled = std::ranges::any_of(rows, [&](Index row) {
      const reference::Traced seeded = trace(row);
      return std::fabs(seeded.value) < 0.9999 * seeded.size;
    });
    for (const auto& [j, value] : saved) point_[j] = value;
    return has_cancelled;
  }

  Flags vanished_rows;  // All of whose terms are 0.

 private:
  reference::Traced trace(Index row) const {
    return trace_row(batch_, *places_[row].first, places_[row].second, point_);
  }

  const Batch& batch_;
  Transpose users_;
  std::vector<std::pair<const Group*, Index>> places_;  // By row.
  std::vector<reference::Traced> point_;
};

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
  Seedbed bed(batch, zeroed, threads);
  Triviality found{.vanished_rows = bed.vanished_rows};
  for (size_t k = 0; k < vanished.size(); k += 1 + vanished.size() / most_looks) {
    const Index j = vanished[k];
    if (bed.feeds_itself(j, 1e-9 * start[j])) found.variables.push_back(j);
  }
  if (!found.variables.empty()) found.kind = Triviality::Kind::Washout;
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
