#include "solver/diagnosis/structure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace qrcuda::diagnosis {

Finding describe_counts(const Incidence& incidence) {
  const Index freedom = incidence.free_variable_count - incidence.equation_count;
  const std::string counts =
      fmt::format("it has {} and {}", counted(incidence.equation_count, "equation"),
                  counted(incidence.free_variable_count, "unknown"));
  if (freedom == 0) return {"degrees_of_freedom", fmt::format("The system is square: {}.", counts)};
  return {"degrees_of_freedom", fmt::format("The system is not square: {}, so it is {}-specified "
                                            "and structurally singular (degrees of freedom: {}).",
                                            counts, freedom > 0 ? "under" : "over", freedom)};
}

std::vector<Finding> explain_structure(const System& system, const State& state,
                                       const Incidence& incidence, const Imbalance& imbalance,
                                       const Wording& wording) {
  std::vector<Finding> findings{describe_counts(incidence)};
  if (incidence.free_variable_count == incidence.equation_count) {
    findings[0].kind = "structurally_singular";
    findings[0].message += " But it is structurally singular: they cannot be paired.";
  }
  const auto& [over, under] = imbalance;
  if (!over.rows.empty()) {
    findings.push_back(wording.finding(
        "over_determined",
        fmt::format("Over-determined, with {} too many: {} have only {} to solve for.",
                    counted(over.rows.size() - over.variables.size(), "equation"),
                    wording.equation_list(over.rows), wording.variable_list(over.variables)),
        over.rows, over.variables));
    if (under.variables.empty())
      findings.back().message += " If some only repeat the others, set overspecified=check.";
    std::vector<Index> fixed = part_behind(system, over.rows).variables;
    std::erase_if(fixed, [&](Index v) { return state.fixed[v] == 0; });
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
