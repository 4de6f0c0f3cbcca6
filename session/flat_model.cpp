#include "session/flat_model.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace qrcuda {

std::vector<Finding> FlatModel::run(std::string_view steps, StepHost& host) {
  if (!steps.empty() && trimmed(steps) != "SOLVE") {
    throw InputError("an .nl file has no methods, so its only step is SOLVE");
  }
  host.solve();
  return {};
}

void FlatModel::assign(std::string_view name, std::string_view value) {
  const std::optional<double> number = parse_number(value);
  if (!number || !std::isfinite(*number)) {
    throw InputError(fmt::format("{} needs a plain number, not {:?}", name, value));
  }
  for (const Index variable : find(name)) set(variable, Field::Value, *number);
}

double FlatModel::unit_factor(Index variable, std::string_view units) {
  throw InputError(
      fmt::format("an .nl file has no units, so {} cannot be given in {}; use plain numbers",
                  names().variable(variable), units));
}

void FlatModel::set(Index variable, Field field, double number) {
  State& state = state_;
  // The file fixes a variable by equal bounds, which have to move with it, and part when it is
  // freed.
  const bool is_pinned =
      state.fixed[variable] != 0 && state.lower[variable] == state.upper[variable];
  switch (field) {
    case Field::Lower: state.lower[variable] = number; break;
    case Field::Upper: state.upper[variable] = number; break;
    case Field::Value:
      state.value[variable] = number;
      if (is_pinned) state.lower[variable] = state.upper[variable] = number;
      break;
    case Field::Fixed:
      state.fixed[variable] = number != 0 ? 1 : 0;
      if (!is_pinned || number != 0) break;
      state.lower[variable] = -infinity;
      state.upper[variable] = infinity;
  }
}

std::vector<NamedValue> FlatModel::values(std::string_view pattern) {
  std::vector<NamedValue> values;
  for (const Index variable : find(pattern)) {
    values.push_back(value_of(variable));
    values.back().name = names().variable(variable);
  }
  return values;
}

std::vector<Index> FlatModel::find(std::string_view pattern) const {
  const Index count = system_.variable_count;
  std::vector<Index> found;
  for (Index variable = 0; variable < count; ++variable) {
    if (matches_wildcard(pattern, names().variable(variable))) found.push_back(variable);
  }
  if (!found.empty() || pattern == "*" || !unsupported().empty()) return found;
  std::vector<std::string> all(count);
  for (Index variable = 0; variable < count; ++variable) all[variable] = names().variable(variable);
  const bool is_unnamed = count > 0 && all.front() == "_svar[1]";
  throw InputError(fmt::format(
      "no variable is named {:?}{}", pattern,
      is_unnamed ? "; without a .col file that fits, they are _svar[1], _svar[2] and so on"
                 : suggestion(pattern, all)));
}

}  // namespace qrcuda
