#include "core/system/structure/batch.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace qrcuda {
namespace {

// Where they are most of the numbers below `limit`, marking them is quicker than comparing them.
void sort_distinct(std::vector<Index>& numbers, Index limit) {
  if (std::ssize(numbers) < limit / 16) return std::sort(numbers.begin(), numbers.end());
  Flags is_present(limit, 0);
  for (const Index number : numbers) is_present[number] = 1;
  numbers.clear();
  for (Index number = 0; number < limit; ++number) {
    if (is_present[number] != 0) numbers.push_back(number);
  }
}

// Both are sorted.
void move_to_end(std::vector<Index>& all, const std::vector<Index>& some) {
  if (some.empty()) return;
  std::vector<Index> moved;
  moved.reserve(all.size());
  std::ranges::set_difference(all, some, std::back_inserter(moved));
  moved.insert(moved.end(), some.begin(), some.end());
  all = std::move(moved);
}

}  // namespace

BatchPacker::BatchPacker(const System& system)
    : system_(system), local_(system.column_count(), -1) {}

Batch BatchPacker::pack(const Schedule& schedule, std::span<const Index> blocks) {
  Batch batch{.system = &system_, .block_start = {0}};
  for (const Index block : blocks)
    add_block(batch, schedule.rows_of(block), schedule.variables_of(block));
  return finish(std::move(batch));
}

Batch BatchPacker::pack(std::span<const Index> rows, std::span<const Index> unknowns,
                        std::span<const Index> inputs) {
  Batch batch{.system = &system_, .block_start = {0}};
  add_block(batch, rows, unknowns);
  for (const Index input : inputs) {
    local_[input] = batch.point_size();
    batch.variables.push_back(input);
    ++batch.input_count;
  }
  return finish(std::move(batch));
}

Batch BatchPacker::finish(Batch batch) {
  add_groups(batch, add_pattern(batch));
  for (const Index variable : batch.variables) local_[variable] = -1;
  return batch;
}

// Rows keep the model's order, which tends to keep neighbours together. Assigning rows go last, so
// that each is opposite its intermediate.
void BatchPacker::add_block(Batch& batch, std::span<const Index> of_rows,
                            std::span<const Index> unknowns) {
  std::vector<Index> rows(of_rows.begin(), of_rows.end());
  std::vector<Index> variables(unknowns.begin(), unknowns.end());
  sort_distinct(rows, system_.row_count());
  sort_distinct(variables, system_.column_count());
  // Both ascend, and so do the intermediates of the definitions.
  std::vector<Index> defined, assigned;
  for (const Index row : rows) {
    if (system_.is_definition(row)) defined.push_back(system_.defined_by(row));
  }
  std::ranges::set_intersection(defined, variables, std::back_inserter(assigned));
  move_to_end(variables, assigned);
  for (Index& variable : assigned) variable = system_.definition_of(variable);
  move_to_end(rows, assigned);
  for (size_t k = 0; k < rows.size(); ++k) {
    local_[variables[k]] = batch.size();
    batch.rows.push_back(rows[k]);
    batch.variables.push_back(variables[k]);
    batch.block_of.push_back(batch.block_count());
    batch.assigned.push_back(k + assigned.size() >= rows.size() ? 1 : 0);
  }
  batch.block_start.push_back(batch.size());
}

// Returns each row's stage.
std::vector<Index> BatchPacker::add_pattern(Batch& batch) {
  size_t most_entries = 0;
  for (const Index row : batch.rows) most_entries += system_.variables_of(row).size();
  batch.columns.reserve(most_entries);
  batch.row_start.reserve(batch.rows.size() + 1);
  batch.row_start.push_back(0);
  for (const Index row : batch.rows) {
    for (const Index variable : system_.variables_of(row)) {
      if (local_[variable] < 0) {
        local_[variable] = batch.point_size();
        batch.variables.push_back(variable);
      } else if (local_[variable] < batch.size() + batch.input_count) {
        batch.columns.push_back(local_[variable]);
      }
    }
    batch.row_start.push_back(batch.entry_count());
  }
  std::vector<Index> stages(batch.size(), 0);
  Index last_stage = 0;
  for (Index row = 0; row < batch.size(); ++row) {
    if (batch.assigned[row] == 0) continue;
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      const Index column = batch.columns[k];
      if (column != row && column < batch.size() && batch.assigned[column] != 0) {
        stages[row] = std::max(stages[row], stages[column] + 1);
      }
    }
    last_stage = std::max(last_stage, stages[row] + 1);
  }
  for (Index row = 0; row < batch.size(); ++row) {
    if (batch.assigned[row] == 0) stages[row] = last_stage;
  }
  return stages;
}

void BatchPacker::add_groups(Batch& batch, const std::vector<Index>& stages) const {
  std::map<std::pair<Index, Index>, std::vector<Index>> members;
  for (Index row = 0; row < batch.size(); ++row) {
    members[{stages[row], system_.rows[batch.rows[row]].form}].push_back(row);
  }
  for (auto& [key, rows] : members) {
    const bool assigns = batch.assigned[rows.front()] != 0;
    batch.groups.push_back(
        {.form = key.second, .assigns = assigns, .stage = key.first, .rows = std::move(rows)});
    fill_tables(batch, batch.groups.back());
  }
}

void BatchPacker::fill_tables(const Batch& batch, Group& group) const {
  const Form& form = system_.forms[group.form];
  const size_t count = group.rows.size();
  group.variables.resize(count * form.variable_slots);
  group.entries.resize(count * form.variable_slots);
  group.constants.resize(count * form.constant_slots);
  group.unknown_slots.resize(form.variable_slots, 0);
  for (size_t i = 0; i < count; ++i) {
    const Index instance = system_.rows[batch.rows[group.rows[i]]].instance;
    Index entry = batch.row_start[group.rows[i]];
    for (Index slot = 0; slot < form.variable_slots; ++slot) {
      const Index variable = local_[form.variables_of(instance)[slot]];
      const bool is_unknown = variable < batch.size() + batch.input_count;
      group.variables[slot * count + i] = variable;
      group.entries[slot * count + i] = is_unknown ? entry++ : -1;
      if (is_unknown) group.unknown_slots[slot] = 1;
    }
    for (Index slot = 0; slot < form.constant_slots; ++slot) {
      group.constants[slot * count + i] = form.constants_of(instance)[slot];
    }
  }
}

}  // namespace qrcuda
