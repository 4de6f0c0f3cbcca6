#include "gui/document/quantities.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {

std::string with_units(std::string_view text, const std::string& units) {
  if (units.empty()) return std::string(text);
  std::vector<std::string> values;
  for (const std::string_view piece : split(text, ',')) {
    values.emplace_back(trimmed(piece));
    if (parse_number(values.back())) values.back() += ' ' + units;
  }
  return fmt::to_string(fmt::join(values, ", "));
}

}  // namespace qrcuda::gui
