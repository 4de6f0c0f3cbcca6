#include "readers/ascend/units/offset_scales.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>

#include "core/support/text.hpp"
#include "readers/ascend/parse/types.hpp"

namespace qrcuda::ascend {
namespace {

constexpr OffsetScale gauge(std::string_view name, std::string_view step, double pascals) {
  constexpr double atmosphere = 101325;
  return {name, step, "kg/m/s^2", pascals, atmosphere / pascals};
}

constexpr std::array offset_scales{OffsetScale{"degC", "K", "K", 1, 273.15},
                                   OffsetScale{"degF", "R", "K", 1 / 1.8, 459.67},
                                   gauge("Pag", "Pa", 1),
                                   gauge("kPag", "kPa", 1e3),
                                   gauge("MPag", "MPa", 1e6),
                                   gauge("mbarg", "mbar", 100),
                                   gauge("barg", "bar", 1e5),
                                   gauge("atmg", "atm", 101325),
                                   gauge("psig", "psi", 6894.757293168361)};

// "dT" of "cooler.dT[2]".
std::string_view own_name(std::string_view name) {
  while (name.ends_with(']')) name = name.substr(0, std::min(name.rfind('['), name.size() - 1));
  return name.substr(name.rfind('.') + 1);
}

}  // namespace

const OffsetScale* find_offset_scale(std::string_view name) {
  std::string plain(name);
  for (const std::string_view degree : {"°", "º", "deg "}) {
    if (name.starts_with(degree)) plain = fmt::format("deg{}", trimmed(name.substr(degree.size())));
  }
  if (name.ends_with("(g)")) plain = fmt::format("{}g", trimmed(name.substr(0, name.size() - 3)));
  const auto* found = std::ranges::find(offset_scales, plain, &OffsetScale::name);
  return found == offset_scales.end() ? nullptr : found;
}

bool speaks_of_difference(std::string_view name) {
  static const std::regex words(
      "^[dD]_?[tTpP]|[dD]elta|DELTA|[lL][mM][tT][dD]|"
      "([dD]iff(erence)?|[dD]rop|[rR]ise|[aA]pproach|[sS]uperheat|[sS]ubcool(ing)?)([^a-z]|$)");
  return std::regex_search(name.begin(), name.end(), words);
}

bool may_be_difference(const Type& type, std::string_view name) {
  if (speaks_of_difference(own_name(name))) return true;
  for (const Type* ancestor = &type; ancestor != nullptr; ancestor = ancestor->parent) {
    if (speaks_of_difference(*ancestor->name)) return true;
    if (*ancestor->name == "temperature" || *ancestor->name == "pressure") return false;
  }
  // What can be negative is not measured from the absolute zero.
  if (!type.solver_slots) return true;
  const Value lower = type.defaults[type.solver_slots->lower];
  return !lower.is_number() || lower.number() < 0;
}

std::string refusal_of_difference(std::string_view name, const OffsetScale& scale) {
  return fmt::format(
      "by its name or its type, {} may be a difference, and {} would add {:g} {} to it; "
      "give it in {}",
      name, scale.name, scale.offset, scale.step, scale.step);
}

}  // namespace qrcuda::ascend
