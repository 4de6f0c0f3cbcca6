#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

// The units that the user has chosen to see, at most one for each dimension. They are kept in a
// file, and hold for every model. These functions throw InputError.
namespace qrcuda {

std::filesystem::path preferred_units_file();
std::vector<std::string> read_preferred_units();
void write_preferred_units(std::span<const std::string> units);

// In SI base units.
std::string dimension_of_units(std::string_view units);
// "pressure" for "kg/m/s^2"; for an uncommon one, the same text.
std::string name_of_dimension(const std::string& dimension);

// Puts `units` in the place of the dimension's present choice; if empty, only removes that.
void choose_units(std::vector<std::string>& chosen, const std::string& dimension,
                  const std::string& units);

}  // namespace qrcuda
