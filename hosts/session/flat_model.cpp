#include "hosts/session/flat_model.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/support/text.hpp"

namespace qrcuda {

std::vector<Finding> FlatModel::run(std::string_view steps, StepHost& host) {
  for (const std::string_view step : split(steps, ';')) {
    if (trimmed(step).empty()) continue;
    if (trimmed(step) != "SOLVE")
      throw InputError("an .nl file has no methods, so its only step is SOLVE");
    if (!host.solve()) break;
  }
  return {};
}

void FlatModel::assign(std::string_view name, std::string_view value) {
  const std::optional<double> number = parse_number(value);
  if (!number || !std::isfinite(*number)) {
    throw InputError(fmt::format("{} needs a plain number, not {:?}", name, value));
  }
  for (const Index variable : find(name)) set(variable, Field::Value, *number);
}

Unit FlatModel::parse_unit(Index variable, std::string_view units) {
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
    case Field::Nominal: state.nominal[variable] = number; break;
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

std::vector<std::string> FlatModel::set_switches(std::span<const Switch> switches) {
  std::vector<std::string> misfits;
  for (const Switch& given : switches) misfits.push_back(given.name);
  return misfits;
}

Model::Image FlatModel::image() {
  Image words;
  for (const auto* numbers : {&state_.value, &state_.lower, &state_.upper, &state_.nominal}) {
    for (const double number : *numbers) words.push_back(std::bit_cast<std::uint64_t>(number));
  }
  for (const Flags* flags : {&state_.fixed, &state_.included})
    words.insert(words.end(), flags->begin(), flags->end());
  return words;
}

void FlatModel::restore(const Image& image) {
  auto word = image.begin();
  for (auto* numbers : {&state_.value, &state_.lower, &state_.upper, &state_.nominal}) {
    for (double& number : *numbers) number = std::bit_cast<double>(*word++);
  }
  for (Flags* flags : {&state_.fixed, &state_.included}) {
    for (std::uint8_t& flag : *flags) flag = std::uint8_t(*word++);
  }
}

std::vector<NamedValue> FlatModel::values(std::string_view pattern) {
  std::vector<NamedValue> values;
  for (const Index variable : find(pattern)) {
    values.push_back({names().variable(variable), state_.value[variable], {}, variable});
  }
  return values;
}

std::vector<Index> FlatModel::find(std::string_view pattern) {
  const Index count = system_.variable_count;
  std::vector<Index> found;
  // A sweep may name thousands, one by one.
  const bool is_name = pattern.find('*') == std::string_view::npos;
  for (Index v = Index(by_name_.size()); is_name && v < count; ++v)
    by_name_.emplace(names().variable(v), v);
  if (is_name) {
    const auto [first, last] = by_name_.equal_range(pattern);
    for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  }
  for (Index variable = 0; !is_name && variable < count; ++variable) {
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
