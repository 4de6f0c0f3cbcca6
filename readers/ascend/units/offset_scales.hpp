#pragma once

#include <string>
#include <string_view>

// Degrees Celsius and Fahrenheit, and gauge pressures. As their zero is not the absolute one, they
// suit a temperature or a pressure, but not a difference of two.
namespace qrcuda::ascend {

struct Type;

struct OffsetScale {
  std::string_view name;
  std::string_view step;  // The unit of a difference.
  std::string_view dimension;
  double factor, offset;  // As in a Unit.
};

// Null if it is none. "°C" and "deg C" are degC too.
const OffsetScale* find_offset_scale(std::string_view name);

// T_rise does, and T_riser does not.
bool speaks_of_difference(std::string_view name);
// By a variable's type and its own name.
bool may_be_difference(const Type& type, std::string_view name);

// Why a value in this scale is refused for such a variable.
std::string refusal_of_difference(std::string_view name, const OffsetScale& scale);

}  // namespace qrcuda::ascend
