#include "solver/rescue/backtracking.hpp"

#include <algorithm>

namespace qrcuda::rescue {

Backtracker::Backtracker(Workspace& work, const Schedule& schedule, Rescuer& rescuer)
    : work_(work),
      schedule_(schedule),
      rescuer_(rescuer),
      block_of_(work.system.column_count(), -1) {
  for (Index block = 0; block < schedule.block_count(); ++block) {
    for (const Index variable : schedule.variables_of(block)) block_of_[variable] = block;
  }
}

std::vector<Index> Backtracker::blocks_behind(std::span<const Index> rows, Index own) const {
  constexpr size_t most_blocks = 200;
  std::vector<Index> found;
  const auto add_sources = [&](std::span<const Index> users) {
    for (const Index variable : part_behind(work_.system, {users.begin(), users.end()}).variables) {
      const Index source = block_of_[variable];
      if (source >= 0 && source != own && found.size() < most_blocks &&
          std::ranges::count(found, source) == 0)
        found.push_back(source);
    }
  };
  add_sources(rows);
  // The list grows as it is read.
  for (size_t next = 0; next < found.size();) add_sources(schedule_.rows_of(found[next++]));
  return found;
}

std::optional<Index> Backtracker::try_other_roots(std::span<const Index> blocks, Retry retry) {
  constexpr int most_retries = 16, most_for_one = 6;
  const Vector reached = work_.values;
  int retries = 0;
  for (const Index block : blocks) {
    if (retries >= most_retries || !rescuer_.may_try()) break;
    const int last = retries + most_for_one;
    bool is_accepted = false;
    rescuer_.visit_other_roots(block, [&] {
      is_accepted = solve_dependents(block, reached, retry);
      return is_accepted || ++retries >= last;
    });
    if (is_accepted) return block;
    work_.values = reached;
  }
  return std::nullopt;
}

bool Backtracker::try_together(std::vector<Index> blocks, Retry retry) {
  const Vector reached = work_.values;
  // The intermediates of their rows may be blocks of their own.
  std::vector<Index> rows;
  for (const Index block : blocks)
    std::ranges::copy(schedule_.rows_of(block), std::back_inserter(rows));
  for (const Index row : part_behind(work_.system, rows).rows)
    blocks.push_back(block_of_[work_.system.defined_by(row)]);
  std::erase(blocks, -1);
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  if (rescuer_.solve(blocks, 0.5) && retry(level_of(blocks.front()))) return true;
  work_.values = reached;
  return false;
}

// Each root is varied in the blocks after the one that made it, so none comes up twice.
std::vector<Vector> Backtracker::list_roots(size_t most, Retry retry) {
  std::vector<Vector> roots{work_.values};
  std::vector<Index> first_blocks{0};
  for (size_t k = 0; k < roots.size(); ++k) {
    const Vector base = roots[k];
    work_.values = base;
    for (Index block = first_blocks[k]; block < schedule_.block_count(); ++block) {
      if (roots.size() >= most || !rescuer_.may_try()) break;
      if (std::ranges::all_of(schedule_.rows_of(block),
                              [&](Index row) { return work_.system.is_definition(row); }))
        continue;
      bool has_changed = false;
      rescuer_.visit_other_roots(block, [&] {
        has_changed = true;
        if (solve_dependents(block, base, retry)) {
          roots.push_back(work_.values);
          first_blocks.push_back(block + 1);
        }
        return roots.size() >= most;
      });
      if (has_changed) work_.values = base;
    }
  }
  work_.values = roots.front();
  return roots;
}

Index Backtracker::level_of(Index block) const {
  return static_cast<Index>(std::ranges::upper_bound(schedule_.level_start, block) -
                            schedule_.level_start.begin()) -
         1;
}

// The blocks that depend on this one start afresh; the others keep the roots that they had reached.
bool Backtracker::solve_dependents(Index changed, const Vector& reached, Retry retry) {
  Flags is_affected(schedule_.block_count(), 0);
  is_affected[changed] = 1;
  for (Index block = changed + 1; block < schedule_.block_count(); ++block) {
    for (const Index row : schedule_.rows_of(block)) {
      for (const Index v : work_.system.variables_of(row)) {
        if (block_of_[v] >= 0) is_affected[block] |= is_affected[block_of_[v]];
      }
    }
    for (const Index v : schedule_.variables_of(block))
      work_.values[v] = is_affected[block] != 0 ? work_.start[v] : reached[v];
  }
  rescuer_.charge(1e2 * double(schedule_.rows.size()));
  return retry(level_of(changed) + 1);
}

}  // namespace qrcuda::rescue
