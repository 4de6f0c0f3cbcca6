#include "hosts/studies/design.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/support/text.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/sweep/inputs/case_table.hpp"

namespace qrcuda::studies {
namespace {

void apply_limits(std::span<const Range> limits, std::span<const Index> decisions, State& state) {
  for (const auto& [value, lower, upper] : limits) {
    const Index v = value.variable;
    if (state.fixed[v] != 0 && std::ranges::count(decisions, v) == 0)
      throw InputError(
          fmt::format("{} is fixed and no decision, so it takes no limit", value.name));
    state.lower[v] = std::max(state.lower[v], lower.value_or(-infinity));
    state.upper[v] = std::min(state.upper[v], upper.value_or(infinity));
  }
}

}  // namespace

Goal goal_of(Model& model, std::string_view objective, bool is_maximized) {
  if (!objective.empty()) return {sweep::one_variable(model, objective), is_maximized};
  const std::optional<Objective> own = model.objective();
  if (!own)
    throw InputError("the model has no objective, so name a variable to minimize or maximize");
  return {{own->name, not_a_number, {}, own->variable}, own->is_maximized};
}

BestDesign::BestDesign(Session& session, const plugin::Controls& controls, Goal goal)
    : goal_(std::move(goal)) {
  Model& model = session.model();
  if (model.regions() != nullptr)
    throw InputError("a conditional model cannot be optimised, as its equations change");
  State state = model.state();
  const DesignProblem problem{{goal_.objective.variable, goal_.equation},
                              goal_.is_maximized,
                              apply_ranges(goal_.decisions, state)};
  apply_limits(goal_.limits, problem.decisions, state);
  optimum_ = session.solver().optimize(state, session.completed(controls), problem);
  if (!std::isnan(optimum_.objective)) point_ = state.value;
  name_results(model);
  if (goal_.structures > 0)
    std::erase_if(optimum_.report.notes,
                  [](const auto& note) { return note.ends_with("only design."); });
  if (!is_optimal()) return;
  for (const Index v : problem.decisions) model.set(v, Model::Field::Value, point_[v]);
  session.take_root(point_);
}

// What the user has named keeps that name.
void BestDesign::name_results(Model& model) {
  const auto named = [&](Index v) -> NamedValue {
    for (const std::vector<Range>* ranges : {&goal_.decisions, &goal_.limits}) {
      for (const Range& range : *ranges) {
        if (range.variable.variable == v) return range.variable;
      }
    }
    return {model.names().variable(v), not_a_number, model.names().unit(v), v};
  };
  for (const Index v : optimum_.decisions) decisions_.push_back(named(v));
  for (const Binding& binding : optimum_.bindings) {
    const auto [variable, equation] = binding.term;
    bound_.push_back(variable >= 0 ? named(variable)
                                   : NamedValue{model.names().equation(equation)});
  }
}

std::string BestDesign::status() const {
  return std::string(is_optimal() ? "optimal" : name_of(report().status));
}

std::vector<NamedValue> BestDesign::values() const {
  if (point_.empty()) return {};
  std::vector<NamedValue> all = at_root(decisions_, point_);
  all.insert(all.begin(), goal_.objective)->value = optimum_.objective;
  return all;
}

std::vector<NamedValue> BestDesign::with_values(std::span<const NamedValue> shown) const {
  if (point_.empty()) return {};
  std::vector<NamedValue> all;
  std::unordered_set<std::string> seen;
  for (const auto& some : {values(), at_root({shown.begin(), shown.end()}, point_)}) {
    std::ranges::copy_if(some, std::back_inserter(all),
                         [&](const NamedValue& value) { return seen.insert(value.name).second; });
  }
  return all;
}

Table BestDesign::bindings() const {
  Table rows{{"Binding", "price"}};
  for (size_t k = 0; k < bound_.size(); ++k) {
    const auto& [term, is_upper, limit, price] = optimum_.bindings[k];
    const auto& [name, value, unit, variable] = bound_[k];
    rows.push_back(
        {variable >= 0 ? fmt::format("{} {} {}", name, is_upper ? "<=" : ">=", unit.spell(limit, 7))
                       : name,
         of_differences(goal_.objective.unit).spell(price * unit.factor, 5) +
             (unit.text.empty() ? "" : " per " + unit.text)});
  }
  return rows;
}

std::string BestDesign::headline() const {
  if (!is_optimal()) return status();
  const std::string best = "the best of " + counted(goal_.structures, "structure");
  if (goal_.structures > 0 && decisions_.empty()) return "optimal: " + best;
  return fmt::format("optimal: {}, after {}{}", counted(decisions_.size(), "decision"),
                     counted(optimum_.evaluations, "trial point"),
                     goal_.structures > 0 ? ", in " + best : "");
}

std::string BestDesign::text(std::span<const NamedValue> shown) const {
  if (point_.empty()) return "";
  return (is_optimal() ? "" : "Last design, not an optimum:\n") + value_table(with_values(shown)) +
         '\n' + (bound_.empty() ? "" : aligned(bindings()) + '\n');
}

std::string BestDesign::json(std::span<const NamedValue> shown,
                             std::span<const std::string> notes) const {
  using Json = nlohmann::ordered_json;
  Json decisions = Json::array(), binding = Json::array();
  for (const NamedValue& decision : decisions_) decisions.push_back(decision.name);
  for (size_t k = 0; k < bound_.size(); ++k) {
    const auto& [term, is_upper, limit, price] = optimum_.bindings[k];
    binding.push_back({{"name", bound_[k].name},
                       {"kind", term.variable >= 0 ? "bound" : "inequality"},
                       {"side", is_upper ? "upper" : "lower"},
                       {"limit", limit},
                       {"price", price}});
  }
  // The model's own objective is no variable, and one of those may have its name.
  std::vector<NamedValue> values = point_.empty() ? std::vector<NamedValue>{} : decisions_;
  if (!point_.empty()) values.insert(values.end(), shown.begin(), shown.end());
  if (goal_.objective.variable >= 0 && goal_.objective.variable < std::ssize(point_))
    values.push_back(goal_.objective);
  Json json{{"status", status()},
            {"objective", optimum_.objective},
            {"decisions", decisions},
            {"binding", binding},
            {"evaluations", optimum_.evaluations}};
  add_remarks(report(), notes, json);
  json["values"] = json_of(at_root(values, point_));
  return indented(json);
}

}  // namespace qrcuda::studies
