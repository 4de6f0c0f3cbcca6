#include <fmt/core.h>

#include "core/support/text.hpp"
#include "hosts/cli/commands.hpp"
#include "hosts/cli/terminal.hpp"
#include "hosts/session/stored/preferred_units.hpp"

namespace qrcuda::cli {

int prefer_units(const Arguments& arguments) {
  std::vector<std::string> chosen;
  if (!arguments.resets) chosen = read_preferred_units();
  for (std::string_view units : arguments.preferred_units) {
    if (units.starts_with('{') && units.ends_with('}')) units = units.substr(1, units.size() - 2);
    choose_units(chosen, dimension_of_units(units), std::string(trimmed(units)));
  }
  if (arguments.resets || !arguments.preferred_units.empty()) write_preferred_units(chosen);
  for (const std::string& units : chosen)
    print(fmt::format("{}: {}\n", name_of_dimension(dimension_of_units(units)), units));
  if (chosen.empty()) print("Each variable is shown in the units that its model gives it.\n");
  return exit_solved;
}

}  // namespace qrcuda::cli
