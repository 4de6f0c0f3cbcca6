#include "session/model.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace qrcuda {

double read_quantity(Model& model, Index variable, std::string_view text, double bare_factor) {
  text = trimmed(text);
  const size_t end = std::min(text.find_first_of(" {"), text.size());
  const std::optional<double> number = parse_number(text.substr(0, end));
  std::string_view units = trimmed(text.substr(end));
  if (units.starts_with('{') && units.ends_with('}')) units = units.substr(1, units.size() - 2);
  const double value =
      number.value_or(not_a_number) *
      (units.empty() || !number ? bare_factor : model.unit_factor(variable, units));
  if (std::isfinite(value)) return value;
  throw InputError(fmt::format("expected a number such as 1.5 or 350{{K}}, found {:?}", text));
}

}  // namespace qrcuda
