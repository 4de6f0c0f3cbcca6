#include "hosts/sweep/inputs/samples.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "hosts/sweep/inputs/case_table.hpp"

namespace qrcuda::sweep {
namespace {

using statistics::Measure;

double read_plain(std::string_view text) {
  const std::optional<double> number = parse_number(trimmed(text));
  if (number && std::isfinite(*number)) return *number;
  throw InputError(fmt::format("expected a plain number, found {:?}", trimmed(text)));
}

// A subscript may have commas of its own.
size_t find_separator(std::string_view names) {
  int depth = 0;
  for (size_t k = 0; k < names.size(); ++k) {
    depth += int(names[k] == '[') - int(names[k] == ']');
    if (names[k] == ',' && depth == 0) return k;
  }
  throw InputError("expected NAME,NAME=CORRELATION");
}

void add_correlation(Model& model, std::string_view names, std::string_view number,
                     std::span<const NamedValue> sampled, std::vector<double>& matrix) {
  const auto place_of = [&](std::string_view name) -> size_t {
    const auto found = std::ranges::find(sampled, one_variable(model, trimmed(name)).variable,
                                         &NamedValue::variable);
    if (found == sampled.end()) throw InputError(fmt::format("{} is not sampled", trimmed(name)));
    return found - sampled.begin();
  };
  const size_t comma = find_separator(names), size = sampled.size();
  const size_t i = place_of(names.substr(0, comma)), j = place_of(names.substr(comma + 1));
  const double correlation = read_plain(number);
  if (i == j || !(std::fabs(correlation) < 1))
    throw InputError("a correlation is of two variables, and lies between -1 and 1");
  matrix.resize(size * size, 0);
  for (size_t k = 0; k < size; ++k) matrix[k * size + k] = 1;
  matrix[i * size + j] = matrix[j * size + i] = correlation;
}

}  // namespace

double read_difference(Model& model, Index variable, std::string_view text, const Unit& bare) {
  const auto [number, units] = Quantity(text);
  return read_plain(number) * (units.empty() ? bare : model.parse_unit(variable, units)).factor;
}

statistics::Distribution read_distribution(Model& model, Index variable, std::string_view text,
                                           const Unit* bare) {
  text = trimmed(text);
  const size_t open = text.find('(');
  if (open == std::string_view::npos || !text.ends_with(')'))
    throw InputError("expected a distribution such as normal(MEAN,SD) or uniform(LOW,HIGH)");
  statistics::Distribution distribution{lower_case(std::string(trimmed(text.substr(0, open))))};
  const auto parts = split(text.substr(open + 1, text.size() - open - 2), ',');
  const std::vector<Measure> measures = statistics::measures_of(distribution.name, parts.size());
  const Unit unit = bare != nullptr ? *bare : Unit{};
  std::vector<double>& numbers = distribution.parameters;
  bool has_bare = false, has_units = false;
  for (size_t k = 0; k < parts.size(); ++k) {
    const Quantity given(parts[k]);
    if (measures[k] == Measure::Number) {
      numbers.push_back(read_plain(parts[k]));
    } else if (given.units == "%" && k == 1 && measures[k] != measures[0] &&
               measures[0] == Measure::Value) {
      numbers.push_back(std::fabs(numbers[0]) * read_plain(given.number) / 100);
    } else {
      numbers.push_back(measures[k] == Measure::Value
                            ? read_quantity(model, {.variable = variable}, parts[k], unit)
                            : read_difference(model, variable, parts[k], unit));
      (given.units.empty() ? has_bare : has_units) |= !given.units.empty() || numbers[k] != 0;
    }
  }
  if (has_bare && has_units && bare == nullptr)
    throw InputError("give units for every number or, for SI, for none");
  statistics::quantile_of(distribution);
  return distribution;
}

statistics::Sampling read_sampling(Model& model, const SampleChoice& choice,
                                   std::vector<NamedValue>& inputs) {
  statistics::Sampling sampling{.seed = choice.seed, .is_sobol = choice.is_sobol};
  for (const std::string& phrase : choice.phrases) {
    read_phrase(phrase, "NAME=normal(MEAN,SD)", [&](std::string_view name, std::string_view text) {
      add_input(model, name, inputs);
      sampling.distributions.push_back(read_distribution(
          model, inputs.back().variable, text, choice.is_bare_si ? nullptr : &inputs.back().unit));
    });
  }
  for (const std::string& phrase : choice.correlations) {
    read_phrase(phrase, "NAME,NAME=CORRELATION", [&](std::string_view names, std::string_view r) {
      add_correlation(model, names, r, std::span(inputs).last(choice.phrases.size()),
                      sampling.correlations);
    });
  }
  return sampling;
}

}  // namespace qrcuda::sweep
