#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "hosts/session/model.hpp"

namespace qrcuda {

// Wall-clock times that the solver does not see.
struct OuterSeconds {
  double read = 0;
  double total = 0;
};

// Its name, or "stale" for a solution that the model has left.
std::string_view status_of(const Report& report);

// The object that docs/cli.md describes, and a newline.
std::string to_json(const Report& report, std::span<const NamedValue> values, OuterSeconds seconds);

// Its `values` and its `diagnosis`.
nlohmann::ordered_json json_of(std::span<const NamedValue> values);
nlohmann::ordered_json json_of(std::span<const Finding> findings);

// Quoted where needed, and never taken for a formula by a spreadsheet.
std::string csv_text(std::string_view text);

// A row per value, in its own units.
std::string to_csv(std::span<const NamedValue> values);

// The same names, with the values of one of a report's roots.
std::vector<NamedValue> at_root(std::vector<NamedValue> values, std::span<const double> root);

}  // namespace qrcuda
