#include "hosts/session/model.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda {

Quantity::Quantity(std::string_view text) {
  text = trimmed(text);
  size_t end = text.find_first_not_of("0123456789+-.,");
  const bool has_exponent = end < text.size() && (text[end] == 'e' || text[end] == 'E') &&
                            text.find_first_of("0123456789+-", end) == end + 1;
  if (has_exponent) end = text.find_first_not_of("0123456789+-", end + 1);
  number = text.substr(0, end);
  units = trimmed(text.substr(number.size()));
  if (number.empty() || parse_number(units)) {  // As in "1 000".
    number = text;
    units = {};
  }
  if (units.starts_with('{') && units.ends_with('}'))
    units = trimmed(units.substr(1, units.size() - 2));
}

Unit parse_unit(Model& model, const NamedValue& of, std::string_view units) {
  if (of.variable < 0 && !model.is_structural(of.name))
    throw InputError(fmt::format("{} is no real variable", of.name));
  return of.variable >= 0 ? model.parse_unit(of.variable, units)
                          : model.parse_constant_unit(of.name, units);
}

bool is_expression(Model& model, std::string_view text) try {
  const std::vector<NamedValue> found = model.values(text);
  return found.size() == 1 && found[0].variable < 0 && found[0].name == text;
} catch (const InputError&) {
  return false;
}

double read_quantity(Model& model, const NamedValue& of, std::string_view text, const Unit& bare) {
  const auto [digits, units] = Quantity(text);
  const std::optional<double> number = parse_number(digits);
  const double value = (units.empty() || !number ? bare : parse_unit(model, of, units))
                           .to_si(number.value_or(not_a_number));
  if (std::isfinite(value)) return value;
  throw InputError(
      fmt::format("expected a number such as 1.5 or 350{{K}}, found {:?}", trimmed(text)));
}

}  // namespace qrcuda
