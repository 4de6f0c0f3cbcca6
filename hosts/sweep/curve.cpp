#include "hosts/sweep/curve.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "core/support/text.hpp"
#include "hosts/session/profile.hpp"

namespace qrcuda::sweep {

Curve::Curve(Session& session, const plugin::Controls& controls, std::string_view input,
             std::string_view range, bool is_bare_si, const ColumnChoice& choice) {
  const size_t parts = split(range, ':').size();
  if (parts != 2 && parts != 3)
    throw InputError(
        fmt::format("the range of a curve is FROM:TO or FROM:TO:COUNT, not {:?}", range));
  const std::string values = fmt::format("{}{}", range, parts == 2 ? ":2" : "");
  Cases cases;
  is_bare_si ? cases.add_side(session.model(), fmt::format("{}={}", input, values))
             : cases.add_side(session.model(), input, values);
  if (cases.inputs()[0].variable < 0)
    throw InputError(
        fmt::format("{} is a constant, so there is no curve over it; sweep it instead", input));
  columns_ = make_columns(session.model(), cases, choice);
  const Side& side = cases.sides().front();
  const auto count = static_cast<int>(std::min<std::int64_t>(side.count(), INT32_MAX));
  tracing_ = session.follow(controls,
                            {columns_.inputs[0].variable, side[0], side[side.count() - 1],
                             parts == 2 ? 0 : count, make_controls({}, cases, columns_).outputs});
  std::ranges::copy(cases.notes(), std::back_inserter(tracing_.report.notes));
}

Row Curve::row(size_t point) const {
  const size_t width = columns_.outputs.size();
  return {{&tracing_.inputs[point], 1},
          tracing_.statuses[point],
          std::span(tracing_.outputs).subspan(point * width, width)};
}

std::vector<std::string> Curve::summary() const {
  constexpr size_t most_shown = 4;
  std::vector<std::string> lines(1);
  for (size_t point = 0; point < size(); ++point) {
    if (!is_fold(point)) continue;
    const auto phrase = [](const NamedValue& column, double value) {
      return fmt::format("{} = {}", column.name, column.unit.spell(value, 7));
    };
    std::string line = "Fold at " + phrase(columns_.inputs[0], tracing_.inputs[point]);
    for (size_t k = 0; k < std::min(columns_.outputs.size(), most_shown); ++k)
      line += (k == 0 ? ": " : ", ") + phrase(columns_.outputs[k], row(point).results[k]);
    lines.push_back(line);
  }
  const size_t folds = lines.size() - 1;
  lines[0] = fmt::format("{} and {}", counted(size() - folds, "point"), counted(folds, "fold"));
  return lines;
}

std::string Curve::csv() const {
  std::string text = csv_header(columns_);
  for (size_t point = 0; point < size(); ++point) {
    if (!is_fold(point)) append_csv_row(columns_, row(point), text);
  }
  return text;
}

std::string Curve::json(std::span<const std::string> notes, bool has_rows) const {
  using Json = nlohmann::ordered_json;
  std::string text = json_opening(columns_);
  Json folds = Json::array();
  bool is_first = true;
  for (size_t point = 0; point < size(); ++point) {
    if (!is_fold(point)) {
      if (has_rows) append_json_row(columns_, row(point), std::exchange(is_first, false), text);
      continue;
    }
    folds.push_back({{columns_.inputs[0].name, tracing_.inputs[point]}});
    for (size_t k = 0; k < columns_.outputs.size(); ++k)
      folds.back()[columns_.outputs[k].name] = row(point).results[k];
  }
  return text + json_closing(
                    Json{{"status", name_of(report().status)}, {"folds", folds}, {"notes", notes}});
}

chart::Figure Curve::figure() const {
  const NamedValue& input = columns_.inputs[0];
  return chart::panels_by_dimension(
      columns_.outputs, [&](size_t k, const Unit& unit, chart::Chart& panel) {
        panel.x = {input.unit.label(input.name)};
        chart::Series& series = panel.series.emplace_back(chart::Series{columns_.outputs[k].name});
        for (size_t point = 0; point < size(); ++point) {
          series.points.push_back(
              {input.unit.from_si(tracing_.inputs[point]), unit.from_si(row(point).results[k])});
          if (is_fold(point)) panel.folds.push_back(series.points.back());
        }
      });
}

}  // namespace qrcuda::sweep
