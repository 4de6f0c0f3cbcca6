#include "solver/blocks/analysis.hpp"

#include <algorithm>

#include "solver/verdict/verification.hpp"

namespace qrcuda {

Status structural_status(const Incidence& incidence, const Matching& matching) {
  const Index freedom = incidence.unknown_count() - incidence.row_count();
  if (freedom != 0) return freedom > 0 ? Status::UnderSpecified : Status::OverSpecified;
  return std::ranges::count(matching, -1) > 0 ? Status::StructurallySingular : Status::Converged;
}

std::vector<Index> spare_variables(const System& system, const State& state) {
  const Incidence incidence = find_incidence(system, state);
  // An unknown that is matched stays so, and intermediates cannot be fixed.
  Matching matching(incidence.row_count(), -1);
  for (Index row = incidence.equation_count; row < incidence.row_count(); ++row) {
    matching[row] = incidence.entries_of(row).front();
  }
  complete(matching, incidence.row_start, incidence.entries, incidence.unknown_count());
  if (std::ranges::count(matching, -1) > 0) return {};
  const Matching row_of = invert(matching, incidence.unknown_count());
  std::vector<Index> spare;
  for (Index k = 0; k < incidence.unknown_count(); ++k) {
    const Index v = incidence.unknowns[k];
    if (row_of[k] < 0 && state.lower[v] <= state.upper[v]) spare.push_back(v);
  }
  return spare;
}

Analysis::Analysis(const System& system, const State& state)
    : incidence(find_incidence(system, state)),
      matching(match(incidence)),
      status(structural_status(incidence, matching)),
      schedule(status == Status::Converged ? make_schedule(incidence, matching) : Schedule{}),
      checked(included_equations(system, state)),
      system_(system),
      fixed_(state.fixed),
      included_(state.included) {
  Flags used(system.forms.size(), 0);
  for (const Index row : incidence.rows) used[system.rows[row].form] = 1;
  forms_ = static_cast<Index>(std::ranges::count(used, 1));
  count_blocks();
  if (status != Status::Converged) return;
  for (auto* spent : {&incidence.row_start, &incidence.entries, &matching})
    std::vector<Index>().swap(*spent);
}

void Analysis::describe(Report& report) const {
  report.equations = incidence.equation_count + static_cast<Index>(incidence.constant_rows.size());
  report.unknowns = incidence.free_variable_count;
  report.forms = forms_;
  report.blocks = blocks_;
  report.largest_block = largest_block_;
  report.levels = levels_;
  report.widest_level = widest_level_;
}

// A block that only computes intermediates is no block to the user.
void Analysis::count_blocks() {
  for (Index level = 0; level < schedule.level_count(); ++level) {
    Index width = 0;
    for (Index b = schedule.level_start[level]; b < schedule.level_start[level + 1]; ++b) {
      const auto size = static_cast<Index>(std::ranges::count_if(
          schedule.rows_of(b), [&](Index row) { return !system_.is_definition(row); }));
      largest_block_ = std::max(largest_block_, size);
      if (size > 0) ++width;
    }
    blocks_ += width;
    widest_level_ = std::max(widest_level_, width);
    if (width > 0) ++levels_;
  }
}

BlockList Analysis::list_blocks(std::span<const BlockRun> runs) const {
  BlockList list;
  for (Index level = 0; level < schedule.level_count(); ++level) {
    const Index shown_level = list.blocks.empty() ? 0 : list.blocks.back().level + 1;
    for (Index b = schedule.level_start[level]; b < schedule.level_start[level + 1]; ++b) {
      BlockRun run = runs.empty() ? BlockRun{} : runs[b];
      run.level = shown_level;
      run.first_equation = static_cast<Index>(list.equations.size());
      run.first_variable = static_cast<Index>(list.variables.size());
      std::ranges::copy_if(schedule.rows_of(b), std::back_inserter(list.equations),
                           [&](Index row) { return !system_.is_definition(row); });
      run.equation_count = static_cast<Index>(list.equations.size()) - run.first_equation;
      if (run.equation_count == 0) continue;
      std::ranges::copy_if(schedule.variables_of(b), std::back_inserter(list.variables),
                           [&](Index variable) { return !system_.is_intermediate(variable); });
      run.variable_count = static_cast<Index>(list.variables.size()) - run.first_variable;
      list.blocks.push_back(run);
    }
  }
  return list;
}

}  // namespace qrcuda
