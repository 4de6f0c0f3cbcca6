#include "solver/diagnosis/structure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace qrcuda::diagnosis {
namespace {

Finding describe_counts(const Incidence& incidence) {
  const Index freedom = incidence.free_variable_count - incidence.equation_count;
  const std::string counts = fmt::format("{} and {}", counted(incidence.equation_count, "equation"),
                                         counted(incidence.free_variable_count, "unknown"));
  if (freedom == 0) {
    return {
        "structurally_singular",
        fmt::format("The system is structurally singular: it has {}, but they cannot be paired.",
                    counts)};
  }
  return {
      "degrees_of_freedom",
      fmt::format("The system is not square: it has {}, so it is {}-specified by {} (degrees of "
                  "freedom: {}).",
                  counts, freedom > 0 ? "under" : "over", std::abs(freedom), freedom)};
}

// Looks through intermediates, which may be made of fixed variables alone.
std::vector<Index> fixed_variables_in(const System& system, const State& state,
                                      std::vector<Index> rows) {
  Flags seen(system.column_count(), 0);
  std::vector<Index> fixed;
  for (size_t next = 0; next < rows.size(); ++next) {
    for (const Index variable : system.variables_of(rows[next])) {
      if (seen[variable] != 0) continue;
      seen[variable] = 1;
      if (system.is_intermediate(variable)) {
        rows.push_back(system.definition_of(variable));
      } else if (state.fixed[variable] != 0) {
        fixed.push_back(variable);
      }
    }
  }
  return fixed;
}

}  // namespace

std::vector<Finding> explain_structure(const System& system, const State& state,
                                       const Incidence& incidence, std::span<const Index> matching,
                                       const Wording& wording) {
  std::vector<Finding> findings{describe_counts(incidence)};
  const auto [over, under] = find_imbalance(incidence, matching);
  if (!over.rows.empty()) {
    findings.push_back(wording.finding(
        "over_determined",
        fmt::format("Over-determined, with {} too many: {} have only {} to solve for.",
                    counted(over.rows.size() - over.variables.size(), "equation"),
                    wording.equation_list(over.rows), wording.variable_list(over.variables)),
        over.rows, over.variables));
    const std::vector<Index> fixed = fixed_variables_in(system, state, over.rows);
    if (!fixed.empty()) {
      findings.push_back(wording.finding(
          "could_free", fmt::format("These could be freed: {}.", wording.variable_list(fixed)), {},
          fixed));
    }
  }
  if (!under.variables.empty()) {
    findings.push_back(wording.finding(
        "under_determined",
        fmt::format("Under-determined, with {} too few: {} {}. Any one of them could be fixed.",
                    counted(under.variables.size() - under.rows.size(), "equation"),
                    wording.variable_list(under.variables),
                    under.rows.empty() ? "occur in no equality"
                                       : "share only " + wording.equation_list(under.rows)),
        under.rows, under.variables));
  }
  return findings;
}

}  // namespace qrcuda::diagnosis
