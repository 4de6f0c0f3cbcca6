#include "solver/continuation/downstream.hpp"

#include <algorithm>

#include "core/system/point.hpp"

namespace qrcuda::continuation {

Downstream::Downstream(const System& system, const Analysis& analysis,
                       std::span<const Index> inputs)
    : place(system.column_count(), -1) {
  Flags changes(system.column_count(), 0);
  for (const Index input : inputs) changes[input] = 1;
  const auto is_reached = [&](Index row) {
    return std::ranges::any_of(system.variables_of(row), [&](Index v) { return changes[v] != 0; });
  };
  Flags is_scheduled(system.row_count(), 0);
  for (const Index row : analysis.schedule.rows) is_scheduled[row] = 1;
  std::vector<Index> rows;
  std::vector<Index> unknowns;
  // Intermediates of fixed variables alone are in no block, but now some of those move.
  const auto spread_to_intermediates = [&](bool joins) {
    for (Index row = system.equation_count; row < system.row_count(); ++row) {
      if (is_scheduled[row] != 0 || changes[system.defined_by(row)] != 0 || !is_reached(row))
        continue;
      changes[system.defined_by(row)] = 1;
      if (!joins) continue;
      rows.push_back(row);
      unknowns.push_back(system.defined_by(row));
    }
  };
  spread_to_intermediates(true);
  const Schedule& schedule = analysis.schedule;
  for (Index block = 0; block < schedule.block_count(); ++block) {
    if (std::ranges::none_of(schedule.rows_of(block), is_reached)) continue;
    std::ranges::copy(schedule.rows_of(block), std::back_inserter(rows));
    std::ranges::copy(schedule.variables_of(block), std::back_inserter(unknowns));
    for (const Index v : schedule.variables_of(block)) changes[v] = 1;
  }
  spread_to_intermediates(false);
  for (const Index equation : analysis.checked) {
    if (is_reached(equation)) (is_scheduled[equation] != 0 ? solved : checked).push_back(equation);
  }
  behind_checked = part_behind(system, checked);
  std::erase_if(behind_checked.variables, [&](Index v) { return changes[v] == 0; });
  batch = BatchPacker(system).pack(rows, unknowns, inputs);
  for (Index j = 0; j < batch.point_size(); ++j) place[batch.variables[j]] = j;
}

std::vector<double> point_of(const Batch& batch, std::span<const double> values) {
  const reference::SystemPoint all(*batch.system, values);
  std::vector<double> point;
  point.reserve(batch.point_size());
  for (const Index v : batch.variables) point.push_back(all[v]);
  return point;
}

std::vector<double> gather_point(const Batch& batch, std::span<const double> values) {
  std::vector<double> point;
  point.reserve(batch.point_size());
  for (const Index v : batch.variables)
    point.push_back(batch.system->is_intermediate(v) ? 0 : values[v]);
  return point;
}

void scatter_point(const Batch& batch, std::span<const double> point, std::span<double> values) {
  for (Index j = 0; j < batch.size() + batch.input_count; ++j) {
    if (!batch.system->is_intermediate(batch.variables[j])) values[batch.variables[j]] = point[j];
  }
}

}  // namespace qrcuda::continuation
