#include "hosts/studies/fit.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/support/text.hpp"
#include "hosts/session/export.hpp"
#include "hosts/sweep/inputs/samples.hpp"
#include "hosts/sweep/results.hpp"

namespace qrcuda::studies {
namespace {

std::vector<Index> numbers_of(std::span<const NamedValue> values) {
  std::vector<Index> numbers;
  for (const NamedValue& value : values) numbers.push_back(value.variable);
  return numbers;
}

}  // namespace

void add_deviation(Model& model, size_t column, std::string_view text, sweep::CaseTable& table,
                   bool is_bare_si) {
  const Quantity given(text);
  const bool is_relative = given.units == "%";
  const NamedValue& measured = table.measured.at(column);
  const double size =
      sweep::read_difference(model, measured.variable, is_relative ? given.number : text,
                             is_relative || is_bare_si ? Unit{} : measured.unit);
  for (size_t k = column; k < table.measurements.size(); k += table.measured.size())
    table.weigh(k, is_relative ? size / 100 * std::fabs(table.measurements[k]) : size);
}

void add_deviations(Model& model, std::span<const std::string> phrases, sweep::CaseTable& table,
                    bool is_bare_si) {
  const auto add = [&](std::string_view name, std::string_view text) {
    const Index variable = sweep::one_variable(model, name).variable;
    const size_t column =
        std::ranges::find(table.measured, variable, &NamedValue::variable) - table.measured.begin();
    if (column == table.measured.size()) throw InputError(fmt::format("{} is not measured", name));
    add_deviation(model, column, text, table, is_bare_si);
  };
  for (const std::string& phrase : phrases) sweep::read_phrase(phrase, "NAME=VALUE", add);
}

Fit::Fit(Session& session, const plugin::Controls& controls, std::vector<Range> parameters,
         sweep::CaseTable experiments)
    : parameters_(std::move(parameters)), experiments_(std::move(experiments)) {
  Model& model = session.model();
  if (model.regions() != nullptr)
    throw InputError("a conditional model cannot be fitted, as its equations change");
  State state = model.state();
  for (const Range& parameter : parameters_) {
    const auto& [name, value, unit, variable] = parameter.variable;
    if (state.fixed[variable] == 0)
      throw InputError(fmt::format("{} is not fixed, so it cannot be estimated", name));
    if (std::ranges::count(experiments_.inputs, variable, &NamedValue::variable) > 0)
      throw InputError(fmt::format("{} is a column of the data, so it cannot be estimated", name));
  }
  const FitProblem problem{apply_ranges(parameters_, state),  numbers_of(experiments_.inputs),
                           numbers_of(experiments_.measured), experiments_.numbers,
                           experiments_.measurements,         experiments_.weights};
  fitting_ = session.solver().fit(std::move(state), session.completed(controls), problem);
  std::ranges::copy(experiments_.notes, std::back_inserter(fitting_.report.notes));
  caution_of_scales();
  if (report().status == Status::Converged) adopt_estimates(session, controls);
}

void Fit::adopt_estimates(Session& session, const plugin::Controls& controls) {
  for (size_t k = 0; k < parameters_.size(); ++k)
    session.model().set(parameters_[k].variable.variable, Model::Field::Value,
                        fitting_.estimates[k]);
  if (session.run({.steps = "SOLVE", .controls = controls}).status == Status::Converged) return;
  session.restore_start();
  fitting_.report.notes.emplace_back(
      "The model has the estimates, but its own inputs have no solution with them.");
}

void Fit::caution_of_scales() {
  const auto differ = [](const NamedValue& a, const NamedValue& b) {
    return a.unit.dimension != b.unit.dimension;
  };
  const auto odd = std::ranges::adjacent_find(experiments_.measured, differ);
  if (odd == experiments_.measured.end() || experiments_.has_deviations) return;
  fitting_.report.notes.push_back(
      fmt::format("The errors of {} and {} are added in SI units. To weigh them, give each a "
                  "standard deviation.",
                  odd[0].name, odd[1].name));
}

Table Fit::table() const {
  const bool is_fitted = report().status == Status::Converged;
  Table rows{{"", is_fitted ? "estimate" : "last try, not a fit"}};
  if (is_fitted) rows[0].emplace_back("standard error");
  for (size_t k = 0; k < parameters_.size(); ++k) {
    const NamedValue& parameter = parameters_[k].variable;
    const double error = fitting_.standard_errors[k];
    rows.push_back({parameter.name, spelt(parameter.unit, fitting_.estimates[k], 7)});
    if (!is_fitted) continue;
    rows.back().push_back(std::isinf(error) ? "undetermined"
                                            : spelt(of_differences(parameter.unit), error, 3));
  }
  return rows;
}

Table Fit::correlations() const {
  Table rows{{"Correlation"}};
  for (size_t i = 1; i < parameters_.size(); ++i) {
    rows[0].push_back(parameters_[i - 1].variable.name);
    rows.push_back({parameters_[i].variable.name});
    for (size_t j = 0; j < i; ++j) {
      const double correlation = fitting_.correlations[i * parameters_.size() + j];
      rows.back().push_back(std::isnan(correlation) ? "-" : fmt::format("{:.4f}", correlation));
    }
  }
  return rows;
}

std::string Fit::headline() const {
  const std::string status(name_of(report().status));
  if (report().status != Status::Converged) return status;
  return fmt::format("{}: sum of squares {:.7g} with {} of freedom, after {}", status,
                     fitting_.sum_of_squares, counted(fitting_.degrees_of_freedom, "degree"),
                     counted(fitting_.evaluations, "sweep"));
}

std::string Fit::text() const {
  constexpr size_t most_correlated = 12;
  const bool has_correlations = report().status == Status::Converged && parameters_.size() > 1 &&
                                parameters_.size() <= most_correlated;
  return aligned(table()) + '\n' + (has_correlations ? aligned(correlations()) + '\n' : "");
}

std::string Fit::json(std::span<const NamedValue> shown, std::span<const std::string> notes) const {
  using Json = nlohmann::ordered_json;
  Json json{{"status", name_of(report().status)}}, undetermined = Json::array();
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const std::string& name = parameters_[i].variable.name;
    json["estimates"][name] = fitting_.estimates[i];
    json["standard_errors"][name] = fitting_.standard_errors[i];
    for (size_t j = 0; j < parameters_.size(); ++j) {
      json["correlations"][name][parameters_[j].variable.name] =
          fitting_.correlations[i * parameters_.size() + j];
    }
    if (std::isinf(fitting_.standard_errors[i])) undetermined.push_back(name);
  }
  json.update({{"sum_of_squares", fitting_.sum_of_squares},
               {"degrees_of_freedom", fitting_.degrees_of_freedom},
               {"undetermined", undetermined},
               {"evaluations", fitting_.evaluations}});
  add_remarks(report(), notes, json);
  json["values"] = json_of(shown);
  return indented(json);
}

std::string Fit::csv(bool has_model_units) const {
  const auto& [inputs, numbers, label_names, labels] = std::tie(
      experiments_.inputs, experiments_.numbers, experiments_.label_names, experiments_.labels);
  sweep::Columns columns{.inputs = inputs, .labels = label_names};
  for (const NamedValue& measured : experiments_.measured) {
    for (const std::string_view word : {" measured", " computed"})
      columns.outputs.push_back({measured.name + std::string(word), 0, measured.unit});
  }
  columns.choose_units(has_model_units);
  std::string text = csv_header(columns);
  const size_t width = experiments_.measured.size();
  for (size_t row = 0; row * width < fitting_.computed.size(); ++row) {
    std::vector<double> results;
    for (size_t k = row * width; k < (row + 1) * width; ++k)
      results.insert(results.end(), {experiments_.measurements[k], fitting_.computed[k]});
    append_csv_row(columns,
                   {std::span(numbers).subspan(row * inputs.size(), inputs.size()), report().status,
                    results, std::span(labels).subspan(row * label_names.size())},
                   text);
  }
  return text;
}

// Measured against computed, or else both against the one input.
chart::Chart Fit::panel(size_t output, bool is_parity) const {
  constexpr size_t most_dots = 2000;
  const auto& [name, value, unit, variable] = experiments_.measured[output];
  const size_t width = experiments_.measured.size(), rows = fitting_.computed.size() / width;
  const NamedValue& along = is_parity ? experiments_.measured[output] : experiments_.inputs[0];
  chart::Chart chart{.x = {along.unit.label(is_parity ? name + " computed" : along.name)},
                     .y = {unit.label(is_parity ? name + " measured" : name)},
                     .series = {{"measured", {}, false}, {"computed"}}};
  std::vector<chart::Point>&measured = chart.series[0].points, &computed = chart.series[1].points;
  for (size_t row = 0; row < rows; row += (rows - 1) / most_dots + 1) {
    const double own = unit.from_si(fitting_.computed[row * width + output]);
    const double x = is_parity ? own : along.unit.from_si(experiments_.numbers[row]);
    measured.push_back({x, unit.from_si(experiments_.measurements[row * width + output])});
    if (std::isfinite(own)) computed.push_back({x, own});
  }
  std::ranges::sort(computed, {}, &chart::Point::x);
  if (is_parity && computed.size() > 2) computed = {computed.front(), computed.back()};
  return chart;
}

chart::Figure Fit::figure() const {
  const size_t outputs = experiments_.measured.size();
  const bool has_curves = experiments_.inputs.size() == 1 && 2 * outputs <= chart::most_panels;
  chart::Figure figure;
  for (size_t k = 0; k < std::min(outputs, chart::most_panels); ++k) {
    figure.push_back(panel(k, true));
    if (has_curves) figure.push_back(panel(k, false));
  }
  if (outputs > chart::most_panels)
    figure[0].title =
        "There is no room for " + counted(outputs - chart::most_panels, "more output");
  return figure;
}

}  // namespace qrcuda::studies
