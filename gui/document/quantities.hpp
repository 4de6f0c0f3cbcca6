#pragma once

#include <string>
#include <string_view>

namespace qrcuda::gui {

// A value or a list of them, as it is taken: "1, 2 kPa" with "bar" gives "1 bar, 2 kPa". What is no
// number stays as it is.
std::string with_units(std::string_view text, const std::string& units);

}  // namespace qrcuda::gui
