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
  bool is_whole = false;
};

// A height at each point of a grid, shown by contours.
struct Surface {
  std::vector<double> x, y;
  std::vector<double> heights;  // Row by row, with x changing fastest. NaN is a hole.
};

// Two opposite corners.
struct Bar {
  Point from, to;
};

struct Chart {
  std::string title;
  Axis x, y;
  std::vector<Series> series;
  Surface surface;
  // Marked by crosses; on the axis, if they have no y.
  std::vector<Point> failures;
  std::vector<Point> folds;  // Marked by diamonds.
  std::vector<Bar> bars;
};

// Panels that are drawn together.
using Figure = std::vector<Chart>;
inline constexpr size_t most_panels = 6, most_series = 8;

// A series' number, or one of these.
inline constexpr int ink = -1, grid = -2, alarm = -3;

// Red, green and blue in one number; they suit light and dark backgrounds.
unsigned colour_of(int series);

class Canvas {
 public:
  enum class Anchor { Start, Middle, End };

  virtual ~Canvas() = default;
  virtual void line(std::span<const Point> points, int pen) = 0;
  virtual void dot(Point centre, int pen) = 0;
  // `colour` is as from colour_of().
  virtual void fill(std::span<const Point> corners, unsigned colour) = 0;
  // Centred vertically on `place`.
  virtual void text(Point place, const std::string& words, Anchor anchor) = 0;
};

void draw(const Figure& figure, double width, double height, Canvas& canvas);

std::string to_svg(const Figure& figure);

}  // namespace qrcuda::chart
