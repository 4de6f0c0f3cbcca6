#include "solver/rescue/partition.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace qrcuda::rescue {
namespace {

constexpr Index largest_unit = 500;

// How many free variables each row depends on, directly or through intermediates. Past a limit
// they are no longer counted.
std::vector<Index> row_widths(const Batch& batch, Index free_size) {
  std::vector<Index> widths(free_size, 0), seen_by(batch.size(), -1), rows;
  for (Index row = 0; row < free_size; ++row) {
    rows = {row};
    for (size_t next = 0; next < std::min(rows.size(), size_t(largest_unit)); ++next) {
      for (Index k = batch.row_start[rows[next]]; k < batch.row_start[rows[next] + 1]; ++k) {
        const Index j = batch.columns[k];
        if (std::exchange(seen_by[j], row) == row) continue;
        if (j < free_size)
          ++widths[row];
        else
          rows.push_back(j);
      }
    }
  }
  return widths;
}

// Disjoint sets of variables.
class Clusters {
 public:
  explicit Clusters(const Batch& batch)
      : count(batch.size()), parent_(batch.size()), size_(batch.size(), 1) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }
  Index of(Index j) {
    while (parent_[j] != j) j = parent_[j] = parent_[parent_[j]];
    return j;
  }
  void join_row(const Batch& batch, Index row) {
    const Index first = of(batch.columns[batch.row_start[row]]);
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      const Index other = of(batch.columns[k]);
      if (other == first) continue;
      parent_[other] = first;
      --count;
      largest = std::max(largest, size_[first] += size_[other]);
    }
  }

  Index count, largest = 1;

 private:
  std::vector<Index> parent_, size_;
};

// By variable. Ever wider rows join them, until the next would make a unit too large. The last
// steps that do little would only tie a reboiler to its tray, and make it harder to solve.
std::vector<Index> cluster_variables(const Batch& batch, Index free_size) {
  std::map<Index, std::vector<Index>> by_width;
  const std::vector<Index> widths = row_widths(batch, free_size);
  for (Index row = 0; row < batch.size(); ++row)
    by_width[row < free_size ? widths[row] : 0].push_back(row);
  Clusters clusters(batch);
  std::deque<Clusters> steps{clusters};
  for (const auto& [width, rows] : by_width) {
    for (const Index row : rows) clusters.join_row(batch, row);
    if (clusters.largest > std::min(largest_unit, batch.size() / 2)) break;
    if (clusters.count < steps.back().count) steps.push_back(clusters);
    while (steps.front().count > 2 * clusters.count) steps.pop_front();
  }
  std::vector<Index> units(batch.size());
  for (Index j = 0; j < batch.size(); ++j) units[j] = steps.front().of(j);
  return units;
}

// Gives each unit as many of the balances that touch it as it has spare variables.
class Ownership {
 public:
  Ownership(const Batch& batch, std::span<const Index> unit_of)
      : owner(batch.size(), -1),
        touched_(batch.size()),
        touching_(batch.size()),
        spare_(batch.size(), 0),
        reached_(spare_),
        passed_over_(spare_) {
    for (Index row = 0; row < batch.size(); ++row) {
      ++spare_[unit_of[row]];
      for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k)
        touched_[row].insert(unit_of[batch.columns[k]]);
      if (touched_[row].size() == 1) {
        --spare_[owner[row] = *touched_[row].begin()];
      } else {
        for (const Index unit : touched_[row]) touching_[unit].insert(row);
      }
    }
    for (Index unit = 0; unit < batch.size(); ++unit) {
      if (!touching_[unit].empty()) waiting_.insert(rank(unit));
    }
    while (!waiting_.empty()) serve(std::get<2>(waiting_.extract(waiting_.begin()).value()));
  }

  std::vector<Index> owner;  // By row, or -1.
  std::vector<Index> units;  // As they were served.

 private:
  // The unit with the least choice goes first (Karp and Sipser), and of equals the one next to the
  // last. So a cascade is served from one end to the other.
  using Rank = std::tuple<long, long, Index>;
  Rank rank(Index unit) const {
    return {std::ssize(touching_[unit]) - spare_[unit], -reached_[unit], unit};
  }

  // It takes the rows that few waiting units touch, and of those the ones nearest the served.
  void serve(Index unit) {
    units.push_back(unit);
    std::vector<Index> rows(touching_[unit].begin(), touching_[unit].end());
    std::ranges::stable_sort(
        rows, {}, [&](Index row) { return std::pair(touched_[row].size(), -passed_over_[row]); });
    for (const Index row : rows) {
      touched_[row].erase(unit);
      ++passed_over_[row];
      if (spare_[unit]-- > 0) give(row, unit);
    }
  }

  void give(Index row, Index unit) {
    owner[row] = unit;
    for (const Index other : touched_[row]) {
      waiting_.erase(rank(other));
      touching_[other].erase(row);
      reached_[other] = std::ssize(units);
      waiting_.insert(rank(other));
    }
  }

  std::vector<std::set<Index>> touched_, touching_;  // Waiting units by row, and rows by unit.
  std::vector<long> spare_, reached_, passed_over_;
  std::set<Rank> waiting_;
};

// In a mesh or a network, most rows join units.
bool has_few_balances(const Batch& batch, Index free_size, std::span<const Index> unit_of) {
  Index balances = 0;
  for (Index row = 0; row < batch.size(); ++row) {
    const auto first = batch.columns.begin() + batch.row_start[row];
    if (std::any_of(first, batch.columns.begin() + batch.row_start[row + 1],
                    [&](Index j) { return unit_of[j] != unit_of[*first]; }))
      ++balances;
  }
  return 5 * balances <= free_size;
}

}  // namespace

std::optional<Partition> find_units(const Batch& batch, Index free_size) {
  const std::vector<Index> cluster_of = cluster_variables(batch, free_size);
  if (!has_few_balances(batch, free_size, cluster_of)) return std::nullopt;
  const Ownership ownership(batch, cluster_of);
  if (std::ranges::count(ownership.owner, -1) > 0) return std::nullopt;
  Partition partition;
  std::vector<Index> number(batch.size(), 0);
  for (const Index unit : ownership.units) number[unit] = partition.count++;
  for (Index k = 0; k < batch.size(); ++k) {
    partition.of_variable.push_back(number[cluster_of[k]]);
    partition.of_row.push_back(number[ownership.owner[k]]);
  }
  return partition;
}

}  // namespace qrcuda::rescue
