#include "hosts/session/stored/saved_case.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "core/support/text.hpp"

namespace qrcuda {
namespace {

// The model's number for each of the case's items, or -1. A name that occurs twice, as in a
// careless .col file, goes by its position.
template <class Item>
std::vector<Index> match_names(const std::vector<Item>& items, Index count,
                               FunctionRef<std::string(Index)> name_of) {
  std::vector<std::string> names(count);
  std::unordered_map<std::string_view, Index> numbers;
  for (Index k = 0; k < count; ++k) numbers.emplace(names[k] = as_utf8(name_of(k)), k);
  std::vector<Index> matches;
  for (const Item& item : items) {
    const auto own = static_cast<Index>(matches.size());
    const auto found = numbers.find(item.name);
    matches.push_back(found == numbers.end()                   ? -1
                      : own < count && names[own] == item.name ? own
                                                               : found->second);
  }
  return matches;
}

// An edit of the model may have given a variable a shorter name.
Index find_alias(Model& model, const std::string& name) {
  if (model.name().empty() || name.find('*') != std::string::npos) return -1;
  try {
    const std::vector<NamedValue> found = model.values(name);
    return found.size() == 1 ? found[0].variable : -1;
  } catch (const InputError&) {
    return -1;
  }
}

std::vector<Index> match_variables(Model& model, const SavedCase& saved, CaseFit& fit) {
  const Names& names = model.names();
  std::vector<Index> matches = match_names(saved.variables, model.system().variable_count,
                                           [&](Index v) { return names.variable(v); });
  Flags is_given(model.system().variable_count, 0);
  for (size_t k = 0; k < matches.size(); ++k) {
    const SavedCase::Variable& given = saved.variables[k];
    Index& v = matches[k];
    if (v < 0) v = find_alias(model, given.name);
    if (v < 0) {
      fit.unknown.push_back(given.name);
      continue;
    }
    is_given[v] = 1;
    if (given.dimension && !model.accepts_dimension(v, *given.dimension)) {
      fit.other_dimension.push_back(given.name);
      v = -1;
    }
  }
  is_given.resize(is_given.size() - model.variation().outputs.size());
  for (Index v = 0; v < std::ssize(is_given); ++v) {
    if (is_given[v] == 0) fit.not_given.push_back(as_utf8(names.variable(v)));
  }
  return matches;
}

void apply_variable(Model& model, Index v, const SavedCase::Variable& given, CaseFit& fit) {
  using enum Model::Field;
  const bool has_attributes = model.is_solver_variable(v);
  // Before the bounds, as an .nl file's fixed variable takes those along.
  if (given.fixed && has_attributes) model.set(v, Fixed, *given.fixed ? 1 : 0);
  if (given.value) model.set(v, Value, *given.value);
  for (const auto& [field, number] :
       {std::pair{Lower, given.lower}, {Upper, given.upper}, {Nominal, given.nominal}}) {
    if (number && has_attributes) model.set(v, field, *number);
  }
  if (!has_attributes && given.fixed == false)
    fit.remarks.push_back(given.name + " is no solver variable any more, so it is not freed.");
  try {
    const std::string units = given.shown_in.value_or("");
    if (!units.empty() && units != model.assigned_units(v)) model.assign_units(v, units);
  } catch (const InputError&) {
    const std::string remark =
        fmt::format("This model cannot show some values in {}.", given.shown_in.value_or(""));
    if (std::ranges::count(fit.remarks, remark) == 0) fit.remarks.push_back(remark);
  }
}

void apply_equations(Model& model, const SavedCase& saved, CaseFit& fit) {
  const std::vector<Index> matches =
      match_names(saved.equations, model.system().equation_count,
                  [&](Index e) { return model.names().equation(e); });
  for (size_t k = 0; k < matches.size(); ++k) {
    const auto& [name, included] = saved.equations[k];
    matches[k] >= 0 ? model.set_included(matches[k], included) : fit.unknown.push_back(name);
  }
}

std::string first_of(std::span<const std::string> names, size_t most) {
  return fmt::format("{}{}", fmt::join(names.first(std::min(most, names.size())), ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace

SavedCase capture_case(Model& model) {
  const std::vector<std::filesystem::path> files = model.files();
  const Variation variation = model.variation();
  SavedCase saved{.file = files.empty() ? "" : files.front(),
                  .model = model.name(),
                  .structure = variation.structure,
                  .switches = model.switches()};
  const State& state = model.state();
  const Names& names = model.names();
  // The outputs come last, and are no part of the model.
  for (Index v = 0; v < model.system().variable_count - std::ssize(variation.outputs); ++v) {
    SavedCase::Variable& own = saved.variables.emplace_back();
    own.name = as_utf8(names.variable(v));
    own.value = state.value[v];
    if (model.is_solver_variable(v)) {
      own.lower = state.lower[v];
      own.upper = state.upper[v];
      own.nominal = state.nominal[v];
      own.fixed = state.fixed[v] != 0;
    }
    if (model.name().empty()) continue;  // An .nl file has no units.
    own.dimension = names.unit(v).dimension;
    if (std::string units = model.assigned_units(v); !units.empty()) own.shown_in = as_utf8(units);
  }
  for (Index e = 0; e < model.system().equation_count; ++e) {
    const std::string name = names.equation(e);
    if (std::ranges::count(variation.outputs, name) == 0)
      saved.equations.push_back({as_utf8(name), model.is_included(e)});
  }
  return saved;
}

SavedCase changes_since(const SavedCase& before, SavedCase now) {
  const auto drop_if_same = [](auto& own, const auto& old) {
    if (own == old) own.reset();
  };
  for (size_t v = 0; v < now.variables.size(); ++v) {
    SavedCase::Variable& own = now.variables[v];
    const SavedCase::Variable& old = before.variables[v];
    for (const auto field : {&SavedCase::Variable::lower, &SavedCase::Variable::upper,
                             &SavedCase::Variable::nominal}) {
      drop_if_same(own.*field, old.*field);
    }
    drop_if_same(own.fixed, old.fixed);
    // A variable that the user has fixed is fixed at this value.
    if (own.fixed != true) drop_if_same(own.value, old.value);
    drop_if_same(own.shown_in, old.shown_in);
  }
  std::vector<SavedCase::Equation> changed;
  for (size_t e = 0; e < now.equations.size(); ++e) {
    if (now.equations[e].included != before.equations[e].included)
      changed.push_back(std::move(now.equations[e]));
  }
  now.equations = std::move(changed);
  now.structure.clear();
  std::unordered_map<std::string_view, const Switch*> old;
  for (const Switch& one : before.switches) old[one.name] = &one;
  std::erase_if(now.switches,
                [&](const Switch& one) { return old.contains(one.name) && *old[one.name] == one; });
  return now;
}

CaseFit apply_case(Model& model, const SavedCase& saved) {
  CaseFit fit;
  const std::vector<Index> matches = match_variables(model, saved, fit);
  if (!matches.empty() && std::ranges::count(matches, -1) == std::ssize(matches)) {
    throw InputError(fmt::format("the case is of another model: none of its {} fits this one",
                                 counted(matches.size(), "variable")));
  }
  if (!saved.model.empty() && saved.model != model.name())
    fit.remarks.push_back(fmt::format("The case was saved from the model {}.", saved.model));
  const std::vector<Structural> own = model.variation().structure;
  for (const Structural& given : saved.structure) {
    if (std::ranges::count(own, given) > 0) continue;
    fit.remarks.push_back(
        fmt::format("The case was saved with {} = {}, which this model is not given.", given.name,
                    given.value));
  }
  for (size_t k = 0; k < matches.size(); ++k) {
    if (matches[k] >= 0) apply_variable(model, matches[k], saved.variables[k], fit);
  }
  for (std::string& name : model.set_switches(saved.switches))
    fit.unknown.push_back(std::move(name));
  apply_equations(model, saved, fit);
  return fit;
}

std::map<std::string, std::string> usable_options(const SavedCase& saved,
                                                  const plugin::Plugin& plugin, CaseFit& fit) {
  if (!saved.solver.empty() && saved.solver != plugin.name()) {
    fit.remarks.push_back(
        fmt::format("The case was saved with the solver {}, not {}.", saved.solver, plugin.name()));
  }
  std::map<std::string, std::string> usable;
  for (const auto& [key, value] : saved.options) {
    try {
      plugin.check_setting(key, value);
      usable.emplace(key, value);
    } catch (const InputError& error) {
      fit.remarks.push_back(fmt::format("An option of the case is left out: {}", error.what()));
    }
  }
  return usable;
}

std::vector<std::string> CaseFit::notes(size_t most_names) const {
  std::vector<std::string> lines = remarks;
  const auto add = [&](std::string_view words, std::span<const std::string> names) {
    if (!names.empty()) lines.push_back(fmt::format("{}: {}.", words, first_of(names, most_names)));
  };
  add("These are not in the model, so their saved values are left out", unknown);
  add("These have another dimension now, so their saved values are left out", other_dimension);
  add("These are new, and keep the model's own values", not_given);
  return lines;
}

}  // namespace qrcuda
