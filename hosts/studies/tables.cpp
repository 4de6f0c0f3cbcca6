#include "hosts/studies/tables.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace qrcuda::studies {

std::string aligned(const Table& table) {
  std::vector<size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()), 0);
    for (size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string text;
  for (const auto& row : table) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t k = 1; k < row.size(); ++k) line += fmt::format("{:>{}}", row[k], widths[k] + 2);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string to_csv(const Table& table) {
  std::string text;
  for (const auto& row : table) {
    for (size_t k = 0; k < row.size(); ++k)
      text += csv_text(row[k]) + (k + 1 < row.size() ? ',' : '\n');
  }
  return text;
}

std::string spelt(const Unit& unit, double value, int digits) {
  return std::isfinite(value) ? unit.spell(value, digits) : "-";
}

void add_remarks(const Report& report, std::span<const std::string> notes,
                 nlohmann::ordered_json& json) {
  json["seconds"] = {{"total", report.seconds.total}};
  if (!report.diagnosis.empty()) json["diagnosis"] = json_of(report.diagnosis);
  json["notes"] = report.notes;
  for (const std::string& note : notes) json["notes"].push_back(note);
}

std::string indented(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace qrcuda::studies
