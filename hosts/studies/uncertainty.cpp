#include "hosts/studies/uncertainty.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "core/support/text.hpp"

namespace qrcuda::studies {
namespace {

constexpr size_t most_ranked = 12;  // For people; the JSON has all.

// Scenarios that are spread over the whole sweep by the golden ratio, which no grid's period fits.
std::vector<double> pilot_of(const sweep::Cases& cases) {
  constexpr std::int64_t most = 4096;
  const size_t width = cases.inputs().size();
  std::vector<double> pilot(std::min(cases.count(), most) * width);
  for (size_t k = 0; k * width < pilot.size(); ++k) {
    const double place = std::fmod(double(k) * 0.6180339887498949, 1) * double(cases.count());
    cases.fill(cases.count() > most ? std::int64_t(place) : std::int64_t(k),
               std::span(pilot).subspan(k * width, width));
  }
  return pilot;
}

std::string percentage(double share) {
  return std::isnan(share) ? "-" : fmt::format("{:.1f}%", 100 * share);
}

// To the digits that its error leaves meaningful.
std::string with_error(const Unit& unit, statistics::Estimate estimate) {
  const double value = unit.from_si(estimate.value), error = estimate.error / unit.factor;
  if (!(error > 0)) return spelt({}, value, 6);
  const double digits =
      std::floor(std::log10(std::fabs(value))) - std::floor(std::log10(error)) + 2;
  return fmt::format("{:.{}g} +/- {:.2g}", value, int(std::clamp(digits, 2.0, 10.0)), error);
}

}  // namespace

Uncertainty::Uncertainty(const sweep::Cases& cases, const sweep::Columns& columns)
    : inputs_(columns.inputs),
      outputs_(columns.outputs),
      summariser_(inputs_.size(), outputs_.size(), cases.count(), pilot_of(cases)) {}

std::vector<size_t> Uncertainty::ranked(std::span<const double> influences) {
  std::vector<size_t> order(influences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t k) { return std::fmax(influences[k], 0); });
  return order;
}

Table Uncertainty::table() {
  Table rows{{"", "mean", "sd", "5%", "50%", "95%"}};
  for (size_t j = 0; j < outputs_.size(); ++j) {
    const Unit& unit = outputs_[j].unit;
    const statistics::Statistics own = summariser_.statistics(j);
    rows.push_back({unit.label(outputs_[j].name), with_error(unit, own.mean),
                    spelt({}, own.sd / unit.factor, 4)});
    for (const double percent : {5, 50, 95})
      rows.back().push_back(with_error(unit, summariser_.percentile(j, percent)));
  }
  return rows;
}

Table Uncertainty::ranking() const {
  constexpr size_t most_columns = 8;
  Table rows{{"Variance explained by"}};
  std::vector<std::vector<double>> influences;
  std::vector<double> total(inputs_.size(), 0);
  for (size_t j = 0; j < std::min(outputs_.size(), most_columns); ++j) {
    rows[0].push_back(outputs_[j].name);
    influences.push_back(summariser_.statistics(j).influences);
    for (size_t k = 0; k < total.size(); ++k) total[k] += std::fmax(influences[j][k], 0);
  }
  for (const size_t k : ranked(total)) {
    if (rows.size() > most_ranked) break;
    rows.push_back({inputs_[k].name});
    for (const std::vector<double>& own : influences) rows.back().push_back(percentage(own[k]));
  }
  return rows;
}

std::vector<std::string> Uncertainty::remarks() const {
  std::vector<std::string> lines;
  const auto add = [&](std::int64_t count, std::string_view words) {
    if (count == 0) return;
    lines.push_back(fmt::format("{:.3g}% of the scenarios ({}) {}.",
                                100 * double(count) / double(summariser_.scenarios), count, words));
  };
  add(summariser_.failed, "failed, and are left out of these statistics");
  add(summariser_.folded, "went round a fold, and are on another branch");
  return lines;
}

std::string Uncertainty::text() {
  std::string all = aligned(table());
  if (inputs_.size() > 1) all += '\n' + aligned(ranking());
  for (const std::string& line : remarks()) all += line + '\n';
  return all;
}

nlohmann::ordered_json Uncertainty::json() {
  using Json = nlohmann::ordered_json;
  Json::object_t summary;  // Appended directly, as it would look through all keys for each one.
  for (size_t j = 0; j < outputs_.size(); ++j) {
    const statistics::Statistics own = summariser_.statistics(j);
    Json entry{{"mean", own.mean.value},
               {"sd", own.sd},
               {"skewness", own.skewness},
               {"kurtosis", own.kurtosis},
               {"min", summariser_.percentile(j, 0).value},
               {"max", summariser_.percentile(j, 100).value}};
    Json errors{{"mean", own.mean.error}}, influence = Json::array();
    for (const int percent : {1, 5, 10, 25, 50, 75, 90, 95, 99}) {
      const auto [value, error] = summariser_.percentile(j, percent);
      entry[fmt::format("p{}", percent)] = value;
      errors[fmt::format("p{}", percent)] = error;
    }
    for (const size_t k : ranked(own.influences)) {
      influence.push_back({{"input", inputs_[k].name},
                           {"share", own.influences[k]},
                           {"correlation", own.correlations[k]}});
    }
    entry.update({{"errors", errors}, {"ranking", influence}});
    summary.emplace_back(outputs_[j].name, std::move(entry));
  }
  const auto share = [&](std::int64_t count) {
    return double(count) / double(summariser_.scenarios);
  };
  return {{"summary", summary},
          {"failed_share", share(summariser_.failed)},
          {"folded_share", share(summariser_.folded)}};
}

chart::Chart Uncertainty::histogram(size_t output) {
  const Unit& unit = outputs_[output].unit;
  const statistics::Sketch& sketch = summariser_.sketch(output);
  const auto solved = double(summariser_.scenarios - summariser_.failed);
  chart::Chart chart{.x = {unit.label(outputs_[output].name)}, .y = {"% of the solved scenarios"}};
  // A few outliers would squeeze all the rest into one bar.
  const double tail = solved > 2000 ? 5e-4 : 0;
  const double low = sketch.quantile(tail), high = sketch.quantile(1 - tail);
  const int bars = high > low ? int(std::clamp(std::sqrt(solved), 5.0, 50.0)) : 1;
  for (int k = 0; k < bars && solved > 0; ++k) {
    const double from = std::lerp(low, high, double(k) / bars);
    const double to = std::lerp(low, high, double(k + 1) / bars);
    const double share = sketch.share_below(k + 1 < bars ? to : std::nextafter(high, infinity)) -
                         sketch.share_below(from);
    chart.bars.push_back({{unit.from_si(from), 0}, {unit.from_si(to), 100 * share}});
  }
  return chart;
}

chart::Chart Uncertainty::influences(size_t output) const {
  const std::vector<double> shares = summariser_.statistics(output).influences;
  std::vector<size_t> order = ranked(shares);
  order.resize(std::min(order.size(), most_ranked));
  chart::Chart chart{
      .x = {fmt::format("% of the variance of {} explained", outputs_[output].name)}};
  std::ranges::reverse(order);  // The axis rises.
  for (const size_t k : order) {
    const auto place = double(chart.bars.size());
    chart.y.categories.push_back(inputs_[k].name);
    chart.bars.push_back({{0, place - 0.35}, {100 * shares[k], place + 0.35}});
  }
  return chart;
}

chart::Figure Uncertainty::figure() {
  chart::Figure figure;
  size_t shown = 0;
  const size_t room = inputs_.size() > 1 ? 2 : chart::most_panels;
  for (; shown < std::min(outputs_.size(), room); ++shown) {
    figure.push_back(histogram(shown));
    if (inputs_.size() > 1) figure.push_back(influences(shown));
  }
  if (shown < outputs_.size())
    figure[0].title = "There is no room for " + counted(outputs_.size() - shown, "more output");
  return figure;
}

}  // namespace qrcuda::studies
