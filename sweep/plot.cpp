#include "sweep/plot.hpp"

#include <fmt/core.h>

namespace qrcuda::sweep {
namespace {

constexpr size_t most_series = 6;
constexpr std::int64_t most_points_in_a_line = 500, most_lines = 20, most_dots = 2000;

std::string label_of(const NamedValue& value) {
  return value.units.empty() ? value.name : fmt::format("{} in {}", value.name, value.units);
}

}  // namespace

Plot::Plot(const Cases& cases, const Columns& columns)
    : factors_{columns.inputs.back().factor},
      run_length_(cases.run_length()),
      point_stride_((run_length_ - 1) / most_points_in_a_line + 1),
      run_stride_((cases.count() / run_length_ - 1) / (run_length_ > 1 ? most_lines : most_dots) +
                  1),
      chart_{.x = {label_of(columns.inputs.back())}} {
  for (const NamedValue& output :
       std::span(columns.outputs).first(std::min(columns.outputs.size(), most_series))) {
    factors_.push_back(output.factor);
    chart_.series.push_back({label_of(output), {}, run_length_ > 1});
  }
  if (chart_.series.size() == 1) chart_.y.label = chart_.series[0].name;
  if (columns.outputs.size() > most_series) {
    chart_.title = fmt::format("The first {} of {} outputs", most_series, columns.outputs.size());
  }
}

void Plot::add(const Row& row) {
  const std::int64_t run = next_ / run_length_;
  const std::int64_t place = next_++ % run_length_;
  const bool is_last = place == run_length_ - 1;
  if (run % run_stride_ != 0 || (place % point_stride_ != 0 && !is_last)) return;
  for (size_t k = 0; k < chart_.series.size(); ++k) {
    std::vector<chart::Point>& points = chart_.series[k].points;
    points.push_back({row.inputs.back() / factors_[0], row.results[k] / factors_[k + 1]});
    if (is_last && run_length_ > 1) points.push_back({not_a_number, not_a_number});
  }
}

}  // namespace qrcuda::sweep
