#include "kernels/scenarios/switch_pivots.hpp"

#include <algorithm>

#include "core/system/conditions.hpp"
#include "core/system/structure/buckets.hpp"
#include "kernels/step_rules.hpp"

namespace qrcuda::scenarios {
namespace {

// The unknowns that a row keeps from falling or from rising without limit, whatever the others do.
std::vector<Index> limited_unknowns(const Batch& batch, const Group& group, size_t k) {
  constexpr double known = 1e50, far = 1e100;
  const Form& form = batch.system->forms[group.form];
  const Index instance = batch.system->rows[batch.rows[group.rows[k]]].instance;
  const auto variable_in = [&](Index slot) {
    return group.variables[slot * group.rows.size() + k];
  };
  std::vector<Interval> ranges(form.variable_slots);
  for (Index slot = 0; slot < form.variable_slots; ++slot) {
    if (variable_in(slot) >= batch.size()) ranges[slot] = {-known, known};
  }
  std::vector<Index> unknowns;
  for (Index slot = 0; slot < form.variable_slots; ++slot) {
    if (variable_in(slot) >= batch.size()) continue;
    const auto rules_out = [&](Interval range) {
      ranges[slot] = range;
      return is_ruled_out(form, instance, ranges);
    };
    if (rules_out({.high = -far}) || rules_out({.low = far})) unknowns.push_back(variable_in(slot));
    ranges[slot] = {};
  }
  return unknowns;
}

// Whether each branch has one unknown at most, so that only one slope is not 0 at any point.
bool is_one_sided(const Batch& batch, const Group& group) {
  struct Uses {
    bool has_unknown, is_mixed;
  };
  std::vector<Uses> stack;
  for (const Node node : batch.system->forms[group.form].nodes) {
    const auto operands = std::span(stack).last(node.operands());
    const auto moving = std::ranges::count(operands, true, &Uses::has_unknown);
    const Uses own{
        moving > 0 || (node.op == Op::Variable && group.unknown_slots[node.argument] != 0),
        std::ranges::any_of(operands, &Uses::is_mixed) || (moving > 1 && !is_switch(node))};
    stack.resize(stack.size() - node.operands());
    stack.push_back(own);
  }
  return !stack.back().is_mixed;
}

}  // namespace

GivenPivots pivots_for_conditions(const Batch& batch, linear::Matrix& matrix) {
  constexpr double nearly_shut = 1e-3;
  const auto has_conditions = [&](const Group& group) {
    return !group.assigns && has_switch(batch.system->forms[group.form]);
  };
  GivenPivots given;
  if (std::ranges::none_of(batch.groups, has_conditions)) return given;
  const Transpose users = transpose(matrix.row_start, matrix.columns, matrix.column_count);
  const auto uses_of = [&](Index j) { return users.rows_of(j).size(); };
  given.column_of.assign(matrix.column_count, -1);
  Flags is_taken(matrix.column_count, 0);
  const auto give = [&](Index row, Index j) {
    if (given.column_of[row] >= 0 || std::exchange(is_taken[j], 1) != 0) return false;
    given.column_of[row] = j;
    return true;
  };
  for (const Group& group : batch.groups) {
    for (size_t k = 0; has_conditions(group) && k < group.rows.size(); ++k) {
      const Index row = group.rows[k];
      const std::vector<Index> limited = limited_unknowns(batch, group, k);
      if (limited.empty() || !give(row, std::ranges::max(limited, {}, uses_of))) continue;
      const Index first = matrix.row_start[row], last = matrix.row_start[row + 1] - 1;
      for (Index entry = first; entry <= last; ++entry) {
        const Index j = matrix.columns[entry];
        matrix.values[entry] = j == given.column_of[row] ? 1 : nearly_shut * random_factor(entry);
        if (last != first + 1 || uses_of(j) != 2 || !is_one_sided(batch, group)) continue;
        const std::span<const Index> both = users.rows_of(j);
        if (give(both[both[0] == row ? 1 : 0], j))
          given.slacks.push_back({j, row, entry, first + last - entry});
      }
    }
  }
  return given;
}

}  // namespace qrcuda::scenarios
