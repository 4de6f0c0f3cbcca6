#include "hosts/sweep/results.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "hosts/session/export.hpp"

namespace qrcuda::sweep {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append_number(double number, std::string& text) {
  std::array<char, 32> digits;
  text.append(digits.data(),
              fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
}

// The numbers and the status, with commas between.
void append_numbers(const Columns& columns, const Row& row, std::string_view quote,
                    std::string_view missing, std::string& text) {
  auto unit = columns.units.begin();
  const auto append = [&](double value) {
    const double number = (unit++)->from_si(value);
    std::isfinite(number) ? append_number(number, text) : void(text.append(missing));
    text.push_back(',');
  };
  std::ranges::for_each(row.inputs, append);
  text.append(quote).append(name_of(row.status)).append(quote).push_back(',');
  std::ranges::for_each(row.results, append);
  if (columns.has_folds)
    text.append(row.route.has_path() ? std::to_string(row.route.folds) : missing).push_back(',');
  text.pop_back();
}

std::vector<std::string> all_names(const Columns& columns) {
  std::vector<std::string> names;
  auto unit = columns.units.begin();
  const auto add_variable = [&](const std::string& name) {
    const std::string title = (unit++)->label(name);
    const bool clashes = title == "status" || (title == "folds" && columns.has_folds);
    names.push_back(clashes && columns.has_distinct_names ? title + " (variable)" : title);
  };
  for (const NamedValue& input : columns.inputs) add_variable(input.name);
  names.emplace_back("status");
  std::ranges::for_each(columns.result_names(), add_variable);
  if (columns.has_folds) names.emplace_back("folds");
  for (std::string label : columns.labels) {
    while (columns.has_distinct_names && !label.empty() && std::ranges::count(names, label) > 0)
      label += " (label)";
    names.push_back(label);
  }
  return names;
}

// A row has to stay one line, as resuming counts those.
std::string one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return csv_text(text);
}

Unit unit_of_slope(const Unit& output, const Unit& input) {
  const bool is_compound = input.text.find_first_of("*/") != std::string::npos;
  const std::string below = is_compound ? '(' + input.text + ')' : input.text;
  return {below.empty() ? output.text : (output.text.empty() ? "1" : output.text) + '/' + below,
          output.factor / input.factor};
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

void Columns::choose_units(bool are_the_models) {
  units.clear();
  for (const auto* values : {&inputs, &outputs}) {
    for (const NamedValue& value : *values) units.push_back(value.unit);
  }
  for (size_t k = 0; has_sensitivities && k < outputs.size(); ++k) {
    for (const NamedValue& input : inputs)
      units.push_back(unit_of_slope(outputs[k].unit, input.unit));
  }
  if (!are_the_models) std::ranges::fill(units, Unit{});
}

std::optional<Status> status_named(std::string_view name) {
  for (int number = 0; number < int(Status::Interrupted); ++number) {
    if (name_of(Status(number)) == name) return Status(number);
  }
  return std::nullopt;
}

std::string_view Summary::status() const {
  if (finished < scenarios) return "interrupted";
  return converged == scenarios ? "converged" : converged > 0 ? "partly_converged" : "failed";
}

std::string csv_header(const Columns& columns) {
  std::vector<std::string> names = all_names(columns);
  for (std::string& name : names) name = one_line(name);
  return fmt::format("{}\n", fmt::join(names, ","));
}

void append_csv_row(const Columns& columns, const Row& row, std::string& text) {
  append_numbers(columns, row, "", "", text);
  for (const std::string& label : row.labels.first(columns.labels.size()))
    text += ',' + one_line(label);
  text += '\n';
}

std::string json_opening(const Columns& columns) {
  return fmt::format("{{\"columns\":{},\n\"rows\":[", text_of(all_names(columns)));
}

void append_json_row(const Columns& columns, const Row& row, bool is_first, std::string& text) {
  text += is_first ? "\n[" : ",\n[";
  append_numbers(columns, row, "\"", "null", text);
  for (const std::string& label : row.labels) text += ',' + text_of(label);
  text += ']';
}

Json members_of(const Summary& summary) {
  Json work{{"factorizations", summary.work.factorizations},
            {"residual_passes", summary.work.residual_passes}};
  if (summary.is_on_gpu)
    work.update({{"bytes", summary.work.bytes}, {"seconds", summary.work.seconds}});
  return {{"status", summary.status()},
          {"scenarios", summary.scenarios},
          {"finished", summary.finished},
          {"converged", summary.converged},
          {"resumed", summary.resumed},
          {"solved_alone", summary.solved_alone},
          {"work", work},
          {"ranks", summary.ranks},
          {"backend", summary.is_on_gpu ? "cuda" : "cpu"},
          {"seconds", {{"startup", summary.startup_seconds}, {"sweep", summary.sweep_seconds}}},
          {"notes", summary.notes}};
}

std::string json_closing(const Json& members) {
  return fmt::format("],\n{}\n", text_of(members).substr(1));
}

}  // namespace qrcuda::sweep
