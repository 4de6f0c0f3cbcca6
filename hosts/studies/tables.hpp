#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "hosts/session/export.hpp"

// What the studies' reports have in common.
namespace qrcuda::studies {

// Rows of cells, for a terminal or a window. The first row has the headings.
using Table = std::vector<std::vector<std::string>>;

// In columns, with the first flush left and the others flush right.
std::string aligned(const Table& table);

std::string to_csv(const Table& table);

// For a difference of values, which has no offset: 2 degC is 2 K.
inline Unit of_differences(Unit unit) {
  unit.offset = 0;
  return unit;
}

// A dash for what is no number.
std::string spelt(const Unit& unit, double value, int digits);

// Adds the time, the diagnosis, and the report's notes with these.
void add_remarks(const Report& report, std::span<const std::string> notes,
                 nlohmann::ordered_json& json);
std::string indented(const nlohmann::ordered_json& json);

}  // namespace qrcuda::studies
