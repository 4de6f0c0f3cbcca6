#include "hosts/session/cautions.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "solver/diagnosis/wording.hpp"

namespace qrcuda {
namespace {

// Nothing for what is no number, such as a symbol.
std::vector<NamedValue> numbers_named(Model& model, const std::string& name) {
  try {
    return model.values(name);
  } catch (const InputError&) {
    return {};
  }
}

bool asks_for_several_roots(const plugin::Settings& settings) {
  double roots = 1;
  for (const auto& [key, value] : settings) {
    if (key == "roots") roots = parse_number(value).value_or(1);
  }
  return roots > 1;
}

}  // namespace

void caution_of_dimensions(Model& model, std::vector<std::string>& notes) {
  std::vector<Index> equations = model.inconsistent_equations();
  if (equations.empty()) return;
  const Flags& included = model.state().included;
  std::erase_if(equations, [&](Index equation) { return included[equation] == 0; });
  const diagnosis::Wording wording(model.system(), model.names());
  for (const Finding& finding : diagnosis::explain_dimensions(equations, model.names(), wording))
    notes.push_back(finding.message + " Numbers without units are taken in SI base units.");
}

void caution_of_free_variables(Model& model, const plugin::Settings& assignments,
                               std::vector<std::string>& notes) {
  if (assignments.empty()) return;
  const Flags fixed = model.state().fixed;
  for (const auto& [name, value] : assignments) {
    const auto is_free = [&](const NamedValue& one) {
      return one.variable >= 0 && fixed[one.variable] == 0;
    };
    if (std::ranges::none_of(numbers_named(model, name), is_free)) continue;
    notes.push_back(fmt::format(
        "{} is not fixed, so {} was only its start. To hold it there, fix it and free another "
        "variable.",
        name, value));
  }
}

void caution_of_bounds(const Model& model, const State& state, std::span<const InputRange> varied,
                       std::vector<std::string>& notes) {
  const diagnosis::Wording wording(model.system(), model.names());
  Flags is_held = state.fixed;
  for (const InputRange& range : varied) {
    const Index v = range.variable;
    const auto note = [&](double value, std::string_view side, double bound) {
      notes.push_back(fmt::format(
          "{} is varied to {}, beyond its {} bound of {}, and used as it is.", wording.variable(v),
          wording.quantity(v, value), side, wording.quantity(v, bound)));
    };
    is_held[v] = 0;
    if (state.lower[v] == state.upper[v]) continue;  // That is how an .nl file fixes it.
    if (range.least < state.lower[v]) note(range.least, "lower", state.lower[v]);
    if (range.most > state.upper[v]) note(range.most, "upper", state.upper[v]);
  }
  std::vector<Index> outside;
  for (Index v = 0; v < std::ssize(is_held); ++v) {
    if (is_held[v] != 0 && (state.value[v] < state.lower[v] || state.value[v] > state.upper[v]))
      outside.push_back(v);
  }
  if (outside.empty()) return;
  // In the solver's own words, so that a report has it once.
  notes.push_back(fmt::format("Fixed outside their bounds, and used as they are: {}.",
                              wording.variable_list(outside)));
}

void caution_of_roots(const plugin::Settings& settings, std::vector<std::string>& notes) {
  if (asks_for_several_roots(settings))
    notes.emplace_back("The option roots holds only for a single solve; each row has one root.");
}

void refuse_several_roots(const plugin::Settings& settings) {
  if (!asks_for_several_roots(settings)) return;
  throw InputError(
      "each row has one root, so several roots can be asked only of a single solve; without that "
      "option, follow traces the branches that are joined by folds");
}

}  // namespace qrcuda
