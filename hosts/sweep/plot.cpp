#include "hosts/sweep/plot.hpp"

#include <fmt/format.h>

#include "hosts/session/profile.hpp"

namespace qrcuda::sweep {
namespace {

constexpr std::int64_t most_points = 500, most_dots = 2000, most_grid_lines = 41;
constexpr size_t most_failures = 500, most_outputs = chart::most_panels * chart::most_series;

// Whether it is among about `most` that are spread evenly, from the first to the last.
bool is_sampled(std::int64_t k, std::int64_t count, std::int64_t most) {
  return count <= most || k == count - 1 || k % ((count - 2) / (most - 1) + 1) == 0;
}

// Those of a sample, in ascending order of their values.
std::vector<size_t> sorted_sample(std::span<const double> values, std::int64_t most) {
  std::vector<size_t> sample;
  for (size_t k = 0; k < values.size(); ++k) {
    if (is_sampled(std::int64_t(k), std::ssize(values), most)) sample.push_back(k);
  }
  std::ranges::stable_sort(sample, {}, [&](size_t k) { return values[k]; });
  return sample;
}

chart::Axis axis_of(const NamedValue& input, const Side* side) {
  const bool is_logarithmic =
      side != nullptr && side->is_logarithmic() && (*side)[0] > 0 && input.unit.offset == 0;
  return {input.unit.label(input.name), is_logarithmic};
}

}  // namespace

Plot::Plot(const Cases& cases, const Columns& columns)
    : inputs_(columns.inputs),
      outputs_(columns.outputs),
      has_grid_(!cases.sides().empty()),
      run_length_(has_grid_ ? cases.sides().back().count() : cases.count()),
      run_count_(cases.count() / run_length_) {
  const std::vector<Side>& sides = cases.sides();
  x_ = axis_of(inputs_.back(), has_grid_ ? &sides.back() : nullptr);
  y_ = axis_of(inputs_.front(), sides.size() == inputs_.size() ? &sides.front() : nullptr);
}

std::string Plot::name_of_run(const Row& row) const {
  std::vector<std::string> parts;
  if (!row.labels.empty() && !row.labels[0].empty()) parts.push_back(row.labels[0]);
  for (size_t k = 0; k + 1 < inputs_.size(); ++k)
    parts.push_back(
        fmt::format("{} = {}", inputs_[k].name, inputs_[k].unit.spell(row.inputs[k], 6)));
  return fmt::to_string(fmt::join(parts, ", "));
}

void Plot::add(const Row& row) {
  const std::int64_t run = next_ / run_length_, place = next_++ % run_length_;
  if (row.status != Status::Converged) add_failure(row);
  if (!is_sampled(run, run_count_, most_grid_lines) ||
      !is_sampled(place, run_length_, has_grid_ ? most_points : most_dots)) {
    return;
  }
  if (place == 0) {
    runs_.push_back({name_of_run(row), inputs_[0].unit.from_si(row.inputs[0])});
    runs_.back().outputs.resize(std::min(outputs_.size(), most_outputs));
  }
  Run& own = runs_.back();
  own.x.push_back(inputs_.back().unit.from_si(row.inputs.back()));
  for (size_t k = 0; k < own.outputs.size(); ++k) own.outputs[k].push_back(row.results[k]);
}

// Apart from the sample, which might miss a lone failure.
void Plot::add_failure(const Row& row) {
  if (failure_count_++ % failure_stride_ != 0) return;
  failures_.push_back({inputs_.back().unit.from_si(row.inputs.back()),
                       inputs_.front().unit.from_si(row.inputs.front())});
  if (failures_.size() < most_failures) return;
  for (size_t k = 0; k < most_failures / 2; ++k) failures_[k] = failures_[2 * k];
  failures_.resize(most_failures / 2);
  failure_stride_ *= 2;
}

chart::Series Plot::curve(const Run& run, size_t output, const Unit& unit, std::string name) const {
  chart::Series series{std::move(name), {}, has_grid_ || inputs_.size() == 1};
  for (const size_t k : sorted_sample(run.x, INT64_MAX))
    series.points.push_back({run.x[k], unit.from_si(run.outputs[output][k])});
  return series;
}

chart::Figure Plot::by_dimension() const {
  return chart::panels_by_dimension(outputs_, [&](size_t k, const Unit& unit, chart::Chart& panel) {
    panel.series.push_back(curve(runs_[0], k, unit, outputs_[k].name));
  });
}

chart::Chart Plot::family(size_t output) const {
  const NamedValue& own = outputs_[output];
  chart::Chart panel{.y = {own.unit.label(own.name)}};
  for (size_t k = 0; k < runs_.size(); ++k) {
    if (is_sampled(std::int64_t(k), std::ssize(runs_), chart::most_series))
      panel.series.push_back(curve(runs_[k], output, own.unit, runs_[k].name));
  }
  if (std::ssize(panel.series) < run_count_)
    panel.title = fmt::format("{} of {} curves", panel.series.size(), run_count_);
  return panel;
}

chart::Chart Plot::contours(size_t output) const {
  const NamedValue& own = outputs_[output];
  chart::Chart panel{.title = own.unit.label(own.name), .y = y_};
  const std::vector<size_t> across = sorted_sample(runs_[0].x, most_grid_lines);
  for (const size_t k : across) panel.surface.x.push_back(runs_[0].x[k]);
  std::vector<double> levels;
  for (const Run& run : runs_) levels.push_back(run.first_input);
  for (const size_t r : sorted_sample(levels, INT64_MAX)) {
    panel.surface.y.push_back(levels[r]);
    const std::vector<double>& values = runs_[r].outputs[output];
    for (const size_t k : across)
      panel.surface.heights.push_back(k < values.size() ? own.unit.from_si(values[k])
                                                        : not_a_number);
  }
  return panel;
}

std::string Plot::omissions(bool has_contours) const {
  std::vector<std::string> parts;
  const auto add = [&](size_t shown, std::int64_t all, std::string_view what) {
    if (std::int64_t(shown) < all) parts.push_back(fmt::format("{} of {} {}", shown, all, what));
  };
  const size_t across =
      has_contours ? sorted_sample(runs_[0].x, most_grid_lines).size() : runs_[0].x.size();
  add(has_contours ? across * runs_.size() : across,
      has_contours ? next_ : std::min(next_, run_length_), "points");
  add(failures_.size(), failure_count_, "failures");
  return parts.empty() ? "" : fmt::format("thinned to {}", fmt::join(parts, ", "));
}

chart::Figure Plot::figure(Style style) const {
  if (runs_.empty()) return {};
  const bool is_many = run_count_ > std::int64_t(chart::most_series);
  const bool has_contours = inputs_.size() == 2 && run_count_ > 1 && run_length_ > 1 &&
                            (style == Style::Automatic ? is_many : style == Style::Contours);
  chart::Figure figure = run_count_ == 1 ? by_dimension() : chart::Figure{};
  for (size_t k = 0; run_count_ > 1 && k < std::min(outputs_.size(), chart::most_panels); ++k)
    figure.push_back(has_contours ? contours(k) : family(k));
  if (run_count_ > 1 && outputs_.size() > figure.size())
    figure[0].title += fmt::format(" (the first {} of {} outputs)", figure.size(), outputs_.size());
  if (const std::string text = omissions(has_contours); !text.empty() && !figure.empty())
    figure[0].title += figure[0].title.empty() ? text : " (" + text + ')';
  for (chart::Chart& panel : figure) {
    panel.x = x_;
    for (const chart::Point failure : failures_)
      panel.failures.push_back({failure.x, has_contours ? failure.y : not_a_number});
  }
  return figure;
}

}  // namespace qrcuda::sweep
