#include "core/system/structure/schedule.hpp"

#include <btf.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/system/structure/buckets.hpp"

namespace qrcuda {
namespace {

// Marks the definitions that the marked rows use, directly or not.
void add_definitions(const System& system, Flags& rows) {
  if (system.intermediate_count() == 0) return;
  const auto visit = [&](Index row) {
    if (rows[row] == 0) return;
    for (const Index variable : system.variables_of(row)) {
      if (system.is_intermediate(variable)) rows[system.definition_of(variable)] = 1;
    }
  };
  for (Index row = 0; row < system.equation_count; ++row) visit(row);
  for (Index row = system.row_count() - 1; row >= system.equation_count; --row) visit(row);
}

// An intermediate is known if all that it uses is.
Flags known_variables(const System& system, const State& state) {
  Flags known = state.fixed;
  for (Index row = system.equation_count; row < system.row_count(); ++row) {
    const bool is_known = std::ranges::all_of(system.variables_of(row).subspan(1),
                                              [&](Index variable) { return known[variable]; });
    known.push_back(is_known ? 1 : 0);
  }
  return known;
}

// Follows alternating paths from the unmatched items of one side. Returns what they reach on that
// side and on the other, by their numbers in `near` and `far`.
template <class Neighbours>
std::pair<std::vector<Index>, std::vector<Index>> reach(std::span<const Index> near,
                                                        std::span<const Index> near_match,
                                                        std::span<const Index> far,
                                                        std::span<const Index> far_match,
                                                        const Neighbours& neighbours_of) {
  std::vector<Index> queue;
  std::vector<Index> reached;
  for (size_t item = 0; item < near.size(); ++item) {
    if (near_match[item] < 0) queue.push_back(static_cast<Index>(item));
  }
  Flags seen(far.size(), 0);
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const Index neighbour : neighbours_of(queue[next])) {
      if (std::exchange(seen[neighbour], 1) != 0) continue;
      reached.push_back(far[neighbour]);
      queue.push_back(far_match[neighbour]);
    }
  }
  for (Index& item : queue) item = near[item];
  return {queue, reached};
}

}  // namespace

Incidence find_incidence(const System& system, const State& state) {
  Flags included = state.included;
  included.resize(system.row_count(), 0);
  Flags solved = included;
  for (const Inequality& inequality : system.inequalities) solved[inequality.equation] = 0;
  add_definitions(system, included);
  add_definitions(system, solved);

  const Flags known = known_variables(system, state);
  Flags used(system.column_count(), 0);
  for (Index row = 0; row < system.row_count(); ++row) {
    if (included[row] == 0) continue;
    for (const Index variable : system.variables_of(row)) {
      if (solved[row] != 0 || !system.is_intermediate(variable)) used[variable] = 1;
    }
  }

  Incidence incidence;
  std::vector<Index> local(system.column_count(), -1);
  for (Index variable = 0; variable < system.column_count(); ++variable) {
    if (used[variable] == 0 || known[variable] != 0) continue;
    local[variable] = incidence.unknown_count();
    incidence.unknowns.push_back(variable);
    if (!system.is_intermediate(variable)) ++incidence.free_variable_count;
  }
  size_t most_entries = 0;
  for (const Form& form : system.forms) most_entries += form.variables.size();
  incidence.entries.reserve(most_entries);
  incidence.row_start.push_back(0);
  for (Index row = 0; row < system.row_count(); ++row) {
    if (solved[row] == 0) continue;
    for (const Index variable : system.variables_of(row)) {
      if (local[variable] >= 0) incidence.entries.push_back(local[variable]);
    }
    const auto end = static_cast<Index>(incidence.entries.size());
    if (end == incidence.row_start.back()) {
      if (!system.is_definition(row)) incidence.constant_rows.push_back(row);
      continue;
    }
    incidence.rows.push_back(row);
    incidence.row_start.push_back(end);
    if (!system.is_definition(row)) ++incidence.equation_count;
  }
  return incidence;
}

// BTF reads compressed columns, so its columns are our rows.
Schedule make_schedule(const Incidence& incidence, std::span<const Index> matching) {
  const Index size = incidence.row_count();
  Schedule schedule;
  if (size == 0) return schedule;
  std::vector<Index> rows = invert(matching, size);
  std::vector<Index> unknowns(size);
  std::vector<Index> start(size + 1);
  std::vector<Index> scratch(4 * size_t(size));
  const Index blocks = btf_strongcomp(size, const_cast<Index*>(incidence.row_start.data()),
                                      const_cast<Index*>(incidence.entries.data()), rows.data(),
                                      unknowns.data(), start.data(), scratch.data());

  std::vector<Index> block_level(blocks, 0);
  std::vector<Index> unknown_level(size, -1);
  for (Index block = 0; block < blocks; ++block) {
    Index& level = block_level[block];
    for (Index k = start[block]; k < start[block + 1]; ++k) {
      for (const Index unknown : incidence.entries_of(rows[k])) {
        level = std::max(level, unknown_level[unknown] + 1);
      }
    }
    for (Index k = start[block]; k < start[block + 1]; ++k) unknown_level[unknowns[k]] = level;
  }

  Buckets levels = make_buckets(block_level, std::ranges::max(block_level) + 1);
  schedule.level_start = std::move(levels.start);
  for (const Index block : levels.items) {
    for (Index k = start[block]; k < start[block + 1]; ++k) {
      schedule.rows.push_back(incidence.rows[rows[k]]);
      schedule.variables.push_back(incidence.unknowns[unknowns[k]]);
    }
    schedule.block_start.push_back(static_cast<Index>(schedule.rows.size()));
  }
  return schedule;
}

Imbalance find_imbalance(const Incidence& incidence, std::span<const Index> matching) {
  const std::vector<Index> row_of = invert(matching, incidence.unknown_count());
  const Transpose columns =
      transpose(incidence.row_start, incidence.entries, incidence.unknown_count());
  Imbalance imbalance;
  std::tie(imbalance.over_determined.rows, imbalance.over_determined.variables) =
      reach(incidence.rows, matching, incidence.unknowns, row_of,
            [&](Index row) { return incidence.entries_of(row); });
  std::tie(imbalance.under_determined.variables, imbalance.under_determined.rows) =
      reach(incidence.unknowns, row_of, incidence.rows, matching,
            [&](Index unknown) { return columns.rows_of(unknown); });
  return imbalance;
}

Part part_behind(const System& system, std::vector<Index> rows) {
  Flags seen(system.column_count(), 0);
  std::vector<Index> variables;
  const auto given = std::ssize(rows);
  for (size_t next = 0; next < rows.size(); ++next) {
    for (const Index variable : system.variables_of(rows[next])) {
      if (seen[variable] != 0) continue;
      seen[variable] = 1;
      if (system.is_intermediate(variable)) {
        rows.push_back(system.definition_of(variable));
      } else {
        variables.push_back(variable);
      }
    }
  }
  rows.erase(rows.begin(), rows.begin() + given);
  std::ranges::sort(rows);
  return {std::move(rows), std::move(variables)};
}

}  // namespace qrcuda
