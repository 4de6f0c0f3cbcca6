#include "core/system/structure/matching.hpp"

#include <btf.h>

#include <utility>

namespace qrcuda {
namespace {

// One breadth-first search from all unmatched rows at once, with an augmenting path from each tree
// that meets a free column. Returns whether any did.
bool augment(Matching& matching, Matching& row_of, std::span<const Index> row_start,
             std::span<const Index> columns) {
  struct Visit {
    Index row, root;
  };
  std::vector<Visit> queue;
  for (Index row = 0; row < std::ssize(matching); ++row) {
    if (matching[row] < 0) queue.push_back({row, row});
  }
  std::vector<Index> reached_from(row_of.size(), -1);
  bool gained = false;
  for (size_t next = 0; next < queue.size(); ++next) {
    const auto [row, root] = queue[next];
    for (Index k = row_start[row]; k < row_start[row + 1] && matching[root] < 0; ++k) {
      Index column = columns[k];
      if (reached_from[column] >= 0) continue;
      reached_from[column] = row;
      if (row_of[column] >= 0) {
        queue.push_back({row_of[column], root});
        continue;
      }
      for (gained = true; column >= 0; column = std::exchange(matching[row_of[column]], column)) {
        row_of[column] = reached_from[column];
      }
    }
  }
  return gained;
}

}  // namespace

// BTF reads compressed columns, so its columns are our rows. Its depth-first search takes quadratic
// time on some discretised models, so it gets a budget.
Matching match(std::span<const Index> row_start, std::span<const Index> columns,
               Index column_count) {
  constexpr double most_passes = 3;
  const auto row_count = static_cast<Index>(row_start.size()) - 1;
  Matching row_of(column_count);
  std::vector<Index> scratch(5 * size_t(row_count));
  double work = 0;
  btf_maxtrans(column_count, row_count, const_cast<Index*>(row_start.data()),
               const_cast<Index*>(columns.data()), most_passes, &work, row_of.data(),
               scratch.data());
  Matching matching = invert(row_of, row_count);
  if (work < 0) complete(matching, row_start, columns, column_count);
  return matching;
}

void complete(Matching& matching, std::span<const Index> row_start, std::span<const Index> columns,
              Index column_count) {
  Matching row_of = invert(matching, column_count);
  while (augment(matching, row_of, row_start, columns)) {
  }
}

Matching invert(std::span<const Index> matching, Index column_count) {
  Matching row_of(column_count, -1);
  for (size_t row = 0; row < matching.size(); ++row) {
    if (matching[row] >= 0) row_of[matching[row]] = static_cast<Index>(row);
  }
  return row_of;
}

}  // namespace qrcuda
