#include "core/system/unit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/support/text.hpp"

namespace qrcuda {

double Unit::to_si(double number) const {
  const double value = (number + offset) * factor;
  return offset == 0 ? value : rounded(value, 15, offset * factor);
}

double Unit::from_si(double value) const {
  return factor == 1 && offset == 0 ? value : rounded(value / factor - offset, 14, offset);
}

std::string Unit::spell(double value, int digits) const {
  return fmt::format("{:.{}g}{}{}", from_si(value), digits, text.empty() ? "" : " ", text);
}

std::string Unit::label(const std::string& name) const {
  return text.empty() ? name : fmt::format("{} [{}]", name, text);
}

}  // namespace qrcuda
