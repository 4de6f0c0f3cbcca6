#include "gui/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "solver/analysis.hpp"
#include "solver/diagnosis/structure.hpp"
#include "support/text.hpp"

namespace qrcuda::gui {
namespace {

Report analyse(const Model& model, const State& state) {
  const Analysis analysis(model.system(), state);
  Report report{.status = analysis.status, .block_list = analysis.list_blocks({})};
  analysis.describe(report);
  if (analysis.status == Status::Converged) return report;
  report.diagnosis = diagnosis::explain_structure(
      model.system(), state, analysis.incidence,
      find_imbalance(analysis.incidence, analysis.matching), {model.system(), model.names()});
  return report;
}

}  // namespace

Snapshot::Snapshot(Model& model)
    : state(model.state()),
      worst_first(model.system().equation_count),
      analysis(analyse(model, state)) {
  std::map<std::string, int> numbers;
  for (Index v = 0; v < model.system().variable_count; ++v) {
    const NamedValue value = model.value_of(v);
    const auto [entry, is_new] = numbers.try_emplace(value.units, static_cast<int>(units.size()));
    if (is_new) units.push_back({as_utf8(value.units), value.factor});
    unit_numbers.push_back(entry->second);
  }
  const Verifier verifier(model.system(), state, state.value);
  reference::RowEvaluator evaluator;
  for (Index e = 0; e < model.system().equation_count; ++e)
    residuals.push_back(verifier.measure(e, evaluator));
  std::iota(worst_first.begin(), worst_first.end(), 0);
  std::ranges::stable_sort(worst_first, std::greater<>(),
                           [&](int e) { return state.included[e] != 0 ? residuals[e].error : -1; });
}

std::string Snapshot::number_text(Index variable, double number) const {
  return std::isinf(number) ? "" : fmt::format("{:.9g}", number / unit_of(variable).factor);
}

std::string Snapshot::freedom_text() const {
  const std::string counts = fmt::format("{}, {}", counted(analysis.equations, "equation"),
                                         counted(analysis.unknowns, "unknown"));
  const Index spare = std::abs(analysis.unknowns - analysis.equations);
  switch (analysis.status) {
    case Status::Converged: return "0 degrees of freedom: " + counts;
    case Status::UnderSpecified:
      return fmt::format("{} of freedom: {}", counted(std::max(spare, 1), "degree"), counts);
    case Status::OverSpecified: return fmt::format("Over-specified by {}: {}", spare, counts);
    default: return "Structurally singular: " + counts;
  }
}

}  // namespace qrcuda::gui
