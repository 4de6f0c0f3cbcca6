#pragma once

#include <span>
#include <string>
#include <vector>

// Plots, laid out once for SVG files and for the window.
namespace qrcuda::chart {

struct Point {
  double x, y;
};

struct Series {
  std::string name;
  std::vector<Point> points;  // One that is not finite breaks the line.
  bool is_joined = true;
};

struct Axis {
  std::string label;
  bool is_logarithmic = false;
  // Instead of numbers: point k belongs to category k.
  std::vector<std::string> categories;
};

struct Chart {
  std::string title;
  Axis x, y;
  std::vector<Series> series;
};

// A series' number, or one of these.
inline constexpr int ink = -1, grid = -2;

// Red, green and blue in one number; they suit light and dark backgrounds.
unsigned colour_of(int series);

class Canvas {
 public:
  enum class Anchor { Start, Middle, End };

  virtual ~Canvas() = default;
  virtual void line(std::span<const Point> points, int pen) = 0;
  virtual void dot(Point centre, int pen) = 0;
  // Centred vertically on `place`.
  virtual void text(Point place, const std::string& words, Anchor anchor) = 0;
};

void draw(const Chart& chart, double width, double height, Canvas& canvas);

std::string to_svg(const Chart& chart);

}  // namespace qrcuda::chart
