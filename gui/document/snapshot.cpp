#include "gui/document/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/support/text.hpp"
#include "solver/blocks/analysis.hpp"
#include "solver/diagnosis/structure.hpp"

namespace qrcuda::gui {
namespace {

void analyse(const Model& model, Snapshot& now) {
  const System& system = model.system();
  const Analysis analysis(system, now.state);
  now.analysis = {.status = analysis.status, .block_list = analysis.list_blocks({})};
  analysis.describe(now.analysis);
  if (analysis.status == Status::Converged) return;
  const Imbalance imbalance = find_imbalance(analysis.incidence, analysis.matching);
  now.analysis.diagnosis = diagnosis::explain_structure(system, now.state, analysis.incidence,
                                                        imbalance, {system, model.names()});
  for (const Index v : imbalance.under_determined.variables) {
    if (!system.is_intermediate(v)) now.is_candidate[v] = 1;
  }
  for (const Index v : part_behind(system, imbalance.over_determined.rows).variables) {
    if (now.state.fixed[v] != 0 && model.is_solver_variable(v)) now.is_candidate[v] = 1;
  }
}

}  // namespace

Snapshot::Snapshot(Model& model)
    : state(model.state()),
      worst_first(model.system().equation_count),
      is_candidate(model.system().variable_count, 0) {
  analyse(model, *this);
  std::map<std::string, int> numbers;
  for (Index v = 0; v < model.system().variable_count; ++v) {
    Unit unit = model.names().unit(v);
    const auto [entry, is_new] = numbers.try_emplace(unit.text, static_cast<int>(units.size()));
    if (is_new) units.emplace_back(std::move(unit)).text = as_utf8(entry->first);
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
  return std::isinf(number) ? "" : fmt::format("{:.9g}", unit_of(variable).from_si(number));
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
