#include "sweep/results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "session/export.hpp"

namespace qrcuda::sweep {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append(std::string& text, std::span<const double> numbers, std::string_view before,
            std::string_view after, std::string_view missing) {
  for (const double number : numbers) {
    text += before;
    std::isfinite(number) ? void(fmt::format_to(std::back_inserter(text), "{}", number))
                          : void(text += missing);
    text += after;
  }
}

std::vector<std::string> all_names(const Columns& columns) {
  std::vector<std::string> names;
  for (const NamedValue& input : columns.inputs) names.push_back(input.name);
  names.emplace_back("status");
  for (std::string& name : columns.result_names()) names.push_back(std::move(name));
  return names;
}

}  // namespace

std::vector<std::string> Columns::result_names() const {
  std::vector<std::string> names;
  for (const NamedValue& output : outputs) names.push_back(output.name);
  if (!has_sensitivities) return names;
  for (const NamedValue& output : outputs) {
    for (const NamedValue& input : inputs)
      names.push_back(fmt::format("d({})/d({})", output.name, input.name));
  }
  return names;
}

std::string_view Summary::status() const {
  if (finished < scenarios) return "interrupted";
  return converged == scenarios ? "converged" : converged > 0 ? "partly_converged" : "failed";
}

std::string csv_header(const Columns& columns) {
  std::vector<std::string> names = all_names(columns);
  for (std::string& name : names) name = csv_text(name);
  return fmt::format("{}\n", fmt::join(names, ","));
}

std::string csv_row(const Row& row) {
  std::string text;
  append(text, row.inputs, "", ",", "");
  text += name_of(row.status);
  append(text, row.results, ",", "", "");
  return text + '\n';
}

std::string json_opening(const Columns& columns) {
  return fmt::format("{{\"columns\":{},\n\"rows\":[", text_of(all_names(columns)));
}

std::string json_row(const Row& row, bool is_first) {
  std::string text = is_first ? "\n[" : ",\n[";
  append(text, row.inputs, "", ",", "null");
  text += fmt::format("\"{}\"", name_of(row.status));
  append(text, row.results, ",", "", "null");
  return text + ']';
}

std::string json_closing(const Summary& summary) {
  const Json json{
      {"status", summary.status()},
      {"scenarios", summary.scenarios},
      {"finished", summary.finished},
      {"converged", summary.converged},
      {"resumed", summary.resumed},
      {"solved_alone", summary.solved_alone},
      {"ranks", summary.ranks},
      {"backend", summary.is_on_gpu ? "cuda" : "cpu"},
      {"seconds", {{"startup", summary.startup_seconds}, {"sweep", summary.sweep_seconds}}},
      {"notes", summary.notes}};
  return fmt::format("],\n{}\n", text_of(json).substr(1));
}

}  // namespace qrcuda::sweep
