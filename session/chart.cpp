#include "session/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace qrcuda::chart {
namespace {

using Anchor = Canvas::Anchor;
using Ticks = std::vector<std::pair<double, std::string>>;

constexpr double letter_width = 7, line_height = 18;

// Maps one coordinate of the data to the range from 0 to 1.
class Scale {
 public:
  Scale(const Axis& axis, const Chart& chart, double Point::*coordinate) : axis_(axis) {
    for (const Series& series : chart.series) {
      for (const Point& point : series.points) {
        const double value = warped(point.*coordinate);
        if (!std::isfinite(value)) continue;
        low_ = std::min(low_, value);
        high_ = std::max(high_, value);
      }
    }
    if (low_ > high_) low_ = high_ = 0;
    const bool is_flat = high_ - low_ <= 1e-9 * std::fabs(high_);
    double margin =
        is_flat ? std::max(0.01 * std::fabs(high_), high_ == 0 ? 1.0 : 0) : 0.04 * (high_ - low_);
    if (!axis.categories.empty()) margin = 0.5;
    if (axis.is_logarithmic) margin = std::max(margin, (1.1 - (high_ - low_)) / 2);
    low_ -= margin;
    high_ += margin;
  }

  double operator()(double value) const { return (warped(value) - low_) / (high_ - low_); }

  Ticks ticks(double most) const {
    Ticks ticks;
    for (size_t k = 0; k < axis_.categories.size(); ++k) ticks.emplace_back(k, axis_.categories[k]);
    if (!ticks.empty()) return ticks;
    if (axis_.is_logarithmic && 3 * (high_ - low_) <= most) return ticks_within_decades();
    const double step = round_step((high_ - low_) / std::max(most, 2.0));
    for (double k = std::ceil(low_ / step); k * step <= high_ && ticks.size() < 50; ++k) {
      const double value = axis_.is_logarithmic ? std::pow(10, k * step) : k * step + 0.0;
      ticks.emplace_back(value, fmt::format("{:.{}g}", value, axis_.is_logarithmic ? 5 : 11));
    }
    return ticks;
  }

 private:
  double warped(double value) const { return axis_.is_logarithmic ? std::log10(value) : value; }

  Ticks ticks_within_decades() const {
    Ticks ticks;
    for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; ++decade) {
      for (const double digit : {1, 2, 5}) {
        const double value = digit * std::pow(10, decade);
        if (warped(value) < low_ || warped(value) > high_) continue;
        ticks.emplace_back(value, fmt::format("{:.5g}", value));
      }
    }
    return ticks;
  }

  double round_step(double least) const {
    if (axis_.is_logarithmic) return std::ceil(least);
    const double decade = std::pow(10, std::floor(std::log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  }

  const Axis& axis_;
  double low_ = HUGE_VAL, high_ = -HUGE_VAL;
};

// Returns the height of the lowest line.
double draw_legend(const Chart& chart, double width, double top, Canvas& canvas) {
  if (chart.series.size() < 2) return top;
  Point place{20, top + line_height};
  for (size_t k = 0; k < chart.series.size(); ++k) {
    const double length = 30 + letter_width * double(chart.series[k].name.size());
    if (place.x > 20 && place.x + length > width) place = {20, place.y + line_height};
    canvas.dot(place, static_cast<int>(k));
    canvas.text({place.x + 8, place.y}, chart.series[k].name, Anchor::Start);
    place.x += length;
  }
  return place.y;
}

template <class Place>
void draw_series(const Series& series, int pen, const Place& place, Canvas& canvas) {
  constexpr size_t most_dots = 100;
  std::vector<Point> run;
  const auto flush = [&] {
    if (series.is_joined && run.size() > 1) canvas.line(run, pen);
    if (!series.is_joined || run.size() == 1 || series.points.size() <= most_dots) {
      for (const Point point : run) canvas.dot(point, pen);
    }
    run.clear();
  };
  for (const Point point : series.points) {
    const Point placed = place(point);
    std::isfinite(placed.x + placed.y) ? run.push_back(placed) : flush();
  }
  flush();
}

}  // namespace

unsigned colour_of(int series) {
  constexpr std::array colours{0x3584e4U, 0xe66100U, 0x2ec27eU, 0xc061cbU, 0xe01b24U, 0xb5835aU};
  return colours[series % colours.size()];
}

void draw(const Chart& chart, double width, double height, Canvas& canvas) {
  const Scale x(chart.x, chart, &Point::x);
  const Scale y(chart.y, chart, &Point::y);
  canvas.text({width / 2, 14}, chart.title, Anchor::Middle);
  const double top = draw_legend(chart, width, 14, canvas) + 2 * line_height;
  const double bottom = height - 2.5 * line_height;
  const Ticks y_ticks = y.ticks((bottom - top) / 40);
  double left = 40;
  for (const auto& tick : y_ticks)
    left = std::max(left, 18 + letter_width * double(tick.second.size()));
  const double right = width - 24;
  const auto across = [&](double value) { return left + x(value) * (right - left); };
  const auto up = [&](double value) { return bottom - y(value) * (bottom - top); };
  for (const auto& [value, label] : y_ticks) {
    canvas.line(std::array{Point{left, up(value)}, Point{right, up(value)}}, grid);
    canvas.text({left - 6, up(value)}, label, Anchor::End);
  }
  for (const auto& [value, label] : x.ticks((right - left) / 80)) {
    canvas.line(std::array{Point{across(value), top}, Point{across(value), bottom}}, grid);
    canvas.text({across(value), bottom + 12}, label, Anchor::Middle);
  }
  canvas.line(std::array{Point{left, top}, Point{left, bottom}, Point{right, bottom}}, ink);
  canvas.text({(left + right) / 2, height - 12}, chart.x.label, Anchor::Middle);
  canvas.text({10, top - 14}, chart.y.label, Anchor::Start);
  for (size_t k = 0; k < chart.series.size(); ++k) {
    draw_series(
        chart.series[k], static_cast<int>(k),
        [&](Point point) {
          return Point{across(point.x), up(point.y)};
        },
        canvas);
  }
}

}  // namespace qrcuda::chart
