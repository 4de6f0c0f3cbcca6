#include "hosts/chart/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "hosts/chart/contours.hpp"
#include "hosts/chart/scale.hpp"

namespace qrcuda::chart {
namespace {

using Anchor = Canvas::Anchor;

constexpr double letter_width = 7, line_height = 18;

struct Box {
  double left, top, right, bottom;
};

Scale scale_of(const Chart& chart, const Axis& axis, double Point::*coordinate) {
  std::vector<double> values = coordinate == &Point::x ? chart.surface.x : chart.surface.y;
  const double margin = values.empty() ? 0.04 : 0;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) values.push_back(point.*coordinate);
  }
  for (const Point& point : chart.failures) values.push_back(point.*coordinate);
  for (const auto& [from, to] : chart.bars)
    values.insert(values.end(), {from.*coordinate, to.*coordinate});
  return {axis, values, margin};
}

double width_of(const Scale::Ticks& ticks) {
  size_t letters = 3;
  for (const auto& tick : ticks) letters = std::max(letters, tick.second.size());
  return letter_width * double(letters);
}

class Panel {
 public:
  Panel(const Chart& chart, Box whole, Canvas& canvas)
      : chart_(chart),
        canvas_(canvas),
        x_(scale_of(chart, chart.x, &Point::x)),
        y_(scale_of(chart, chart.y, &Point::y)),
        whole_(whole) {}

  void draw() {
    const double title = whole_.top + (chart_.title.empty() ? -6 : 14);
    canvas_.text({(whole_.left + whole_.right) / 2, title}, chart_.title, Anchor::Middle);
    area_.top = draw_legend(title) + 2 * line_height;
    area_.bottom = whole_.bottom - 2.5 * line_height;
    const Scale::Ticks y_ticks = y_.ticks((area_.bottom - area_.top) / 32);
    area_.left = whole_.left + 18 + width_of(y_ticks);
    area_.right = whole_.right - 24;
    if (!chart_.surface.heights.empty()) draw_surface();
    draw_axes(y_ticks);
    for (const Bar& bar : chart_.bars) draw_bar(place(bar.from), place(bar.to));
    for (size_t k = 0; k < chart_.series.size(); ++k) draw_series(chart_.series[k], int(k));
    for (const Point point : chart_.failures)
      cross({place(point).x, std::isnan(point.y) ? area_.bottom : place(point).y});
    for (const Point point : chart_.folds) diamond(place(point));
  }

 private:
  // Not by std::lerp, which does not pass NaN on.
  Point place(Point point) const {
    return {area_.left + (area_.right - area_.left) * x_(point.x),
            area_.bottom + (area_.top - area_.bottom) * y_(point.y)};
  }

  void segment(Point from, Point to, int pen) { canvas_.line(std::array{from, to}, pen); }

  void cross(Point at) {
    for (const double slope : {-3.5, 3.5})
      segment({at.x - 3.5, at.y - slope}, {at.x + 3.5, at.y + slope}, alarm);
  }

  void draw_bar(Point from, Point to) {
    if (!std::isfinite(from.x + from.y + to.x + to.y)) return;
    canvas_.fill(std::array{from, Point{to.x, from.y}, to, Point{from.x, to.y}}, colour_of(0));
  }

  void diamond(Point at) {
    constexpr double size = 6;
    canvas_.line(std::array<Point, 5>{{{at.x - size, at.y},
                                       {at.x, at.y - size},
                                       {at.x + size, at.y},
                                       {at.x, at.y + size},
                                       {at.x - size, at.y}}},
                 ink);
  }

  // Returns the height of the lowest line.
  double draw_legend(double above) {
    const double start = whole_.left + 20;
    Point next{HUGE_VAL, above};
    const auto entry = [&](const std::string& name) {
      const double length = 30 + letter_width * double(name.size());
      if (next.x + length > whole_.right) next = {start, next.y + line_height};
      canvas_.text({next.x + 8, next.y}, name, Anchor::Start);
      return std::exchange(next, {next.x + length, next.y});
    };
    for (size_t k = 0; k < chart_.series.size() && chart_.series.size() > 1; ++k)
      canvas_.dot(entry(chart_.series[k].name), int(k));
    if (!chart_.failures.empty()) cross(entry("not solved"));
    if (!chart_.folds.empty()) diamond(entry("fold"));
    return next.y;
  }

  void draw_axes(const Scale::Ticks& y_ticks) {
    const auto [left, top, right, bottom] = area_;
    const bool has_grid = chart_.surface.heights.empty();
    for (const auto& [value, label] : y_ticks) {
      const double y = place({1, value}).y;
      segment({left - 3, y}, {has_grid ? right : left, y}, has_grid ? grid : ink);
      canvas_.text({left - 6, y}, label, Anchor::End);
    }
    for (const auto& [value, label] : x_.ticks((right - left) / 60)) {
      const double x = place({value, 1}).x;
      segment({x, has_grid ? top : bottom}, {x, bottom + 3}, has_grid ? grid : ink);
      canvas_.text({x, bottom + 12}, label, Anchor::Middle);
    }
    canvas_.line(std::array{Point{left, top}, Point{left, bottom}, Point{right, bottom}}, ink);
    canvas_.text({(left + right) / 2, whole_.bottom - 12}, chart_.x.label, Anchor::Middle);
    canvas_.text({whole_.left + 10, top - 14}, chart_.y.label, Anchor::Start);
  }

  // The key of the colours takes its room from the area.
  void draw_surface() {
    const Scale height({}, chart_.surface.heights, 0);
    const Scale::Ticks levels = height.ticks(std::min(14.0, (area_.bottom - area_.top) / 16));
    const double key = area_.right - width_of(levels) - 8;
    area_.right = key - 16;
    Surface placed = chart_.surface;
    for (double& x : placed.x) x = place({x, 1}).x;
    for (double& y : placed.y) y = place({1, y}).y;
    for (double& value : placed.heights) value = height(value);
    const auto up = [&](double share) { return std::lerp(area_.bottom, area_.top, share); };
    for (size_t k = 0; k <= levels.size(); ++k) {
      const double low = k > 0 ? height(levels[k - 1].first) : 0;
      const double high = k < levels.size() ? height(levels[k].first) : 1;
      const unsigned colour = colour_of_height((low + high) / 2);
      for (const auto& polygon : band_of(placed, low, high)) canvas_.fill(polygon, colour);
      canvas_.fill(std::array{Point{key, up(low)}, Point{key + 14, up(low)},
                              Point{key + 14, up(high)}, Point{key, up(high)}},
                   colour);
      if (k > 0) canvas_.text({key + 18, up(low)}, levels[k - 1].second, Anchor::Start);
    }
  }

  void draw_series(const Series& series, int pen) {
    constexpr size_t most_dots = 40;
    std::vector<Point> run;
    const auto flush = [&] {
      if (series.is_joined && run.size() > 1) canvas_.line(run, pen);
      if (!series.is_joined || run.size() == 1 || series.points.size() <= most_dots) {
        for (const Point point : run) canvas_.dot(point, pen);
      }
      run.clear();
    };
    for (const Point point : series.points) {
      const Point placed = place(point);
      std::isfinite(placed.x + placed.y) ? run.push_back(placed) : flush();
    }
    flush();
  }

  const Chart& chart_;
  Canvas& canvas_;
  Scale x_, y_;
  Box whole_, area_{};
};

}  // namespace

unsigned colour_of(int series) {
  constexpr std::array<unsigned, most_series> colours{0x3584e4, 0xe66100, 0x2ec27e, 0xc061cb,
                                                      0xe5a50a, 0xb5835a, 0x17becf, 0x8b8e98};
  return series == alarm ? 0xe01b24 : colours[series % colours.size()];
}

void draw(const Figure& figure, double width, double height, Canvas& canvas) {
  // As many columns as leave the panels nearest to 3 by 2.
  const auto count = double(figure.size());
  const double columns =
      std::clamp(std::round(std::sqrt(count * width / (1.5 * height))), 1.0, std::max(count, 1.0));
  const double rows = std::ceil(count / columns), used = std::ceil(count / rows);
  for (size_t k = 0; k < figure.size(); ++k) {
    const double row = std::floor(double(k) / used), column = double(k) - row * used;
    Panel(figure[k],
          {width * column / used, height * row / rows, width * (column + 1) / used,
           height * (row + 1) / rows},
          canvas)
        .draw();
  }
}

}  // namespace qrcuda::chart
