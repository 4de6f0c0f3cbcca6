#include "hosts/session/stored/preferred_units.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>

#include "core/support/file.hpp"
#include "hosts/session/stored/stored_json.hpp"
#include "readers/ascend/units/display_units.hpp"

namespace qrcuda {
namespace {

constexpr const char* units_format = "qrcuda units";
constexpr int units_version = 1;

}  // namespace

std::filesystem::path preferred_units_file() {
  const char *own = std::getenv("XDG_CONFIG_HOME"), *home = std::getenv("HOME");
  const std::filesystem::path folder =
      own != nullptr && *own != '\0' ? own : std::string(home != nullptr ? home : "") + "/.config";
  return folder / "qrcuda" / "units.json";
}

std::vector<std::string> read_preferred_units() {
  const std::filesystem::path file = preferred_units_file();
  if (std::error_code absent; !std::filesystem::exists(file, absent)) return {};
  try {
    return parse_stored_json(file, read_file(file), units_format, units_version).at("units");
  } catch (const nlohmann::json::exception&) {
    throw InputError({file.string()}, "\"units\" must be a list of texts");
  }
}

void write_preferred_units(std::span<const std::string> units) {
  const std::filesystem::path file = preferred_units_file();
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  if (error) fail_to("write", file, error.value());
  const nlohmann::ordered_json json{{"format", units_format},
                                    {"version", units_version},
                                    {"units", std::vector(units.begin(), units.end())}};
  write_file(file, json.dump(2) + '\n');
}

std::string dimension_of_units(std::string_view units) {
  return ascend::parse_builtin_unit(units).dimension;
}

std::string name_of_dimension(const std::string& dimension) {
  static const std::map<std::string, std::string> names{
      {"K", "temperature"},
      {"kg/m/s^2", "pressure"},
      {"kg", "mass"},
      {"mol", "amount"},
      {"s", "time"},
      {"m", "length"},
      {"m^2", "area"},
      {"m^3", "volume"},
      {"m/s", "speed"},
      {"kg/s", "mass flow"},
      {"mol/s", "molar flow"},
      {"m^3/s", "volume flow"},
      {"kg/m^3", "density"},
      {"mol/m^3", "concentration"},
      {"kg*m^2/s^2", "energy"},
      {"kg*m^2/s^3", "power"},
      {"m^2/s^2", "energy per mass"},
      {"kg*m^2/mol/s^2", "energy per mole"},
      {"m^2/s^2/K", "heat capacity per mass"},
      {"kg*m^2/mol/s^2/K", "heat capacity per mole"},
      {"kg/m/s", "viscosity"},
      {"kg*m/s^3/K", "thermal conductivity"},
      {"kg/s^3/K", "heat-transfer coefficient"}};
  const auto found = names.find(dimension);
  return found == names.end() ? dimension : found->second;
}

void choose_units(std::vector<std::string>& chosen, const std::string& dimension,
                  const std::string& units) {
  if (dimension.empty()) throw InputError(fmt::format("{} is a plain number, not a unit", units));
  if (!units.empty() && dimension_of_units(units) != dimension)
    throw InputError(fmt::format("{} is no unit of {}", units, name_of_dimension(dimension)));
  std::erase_if(chosen,
                [&](const std::string& old) { return dimension_of_units(old) == dimension; });
  if (!units.empty()) chosen.push_back(units);
}

}  // namespace qrcuda
