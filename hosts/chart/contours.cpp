#include "hosts/chart/contours.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace qrcuda::chart {
namespace {

struct Corner {
  double x, y, height;
};

// What is left of a polygon where sign * (height - level) is not negative.
std::vector<Corner> clipped(const std::vector<Corner>& polygon, double level, double sign) {
  std::vector<Corner> rest;
  for (size_t k = 0; k < polygon.size(); ++k) {
    const Corner from = polygon[k], to = polygon[(k + 1) % polygon.size()];
    const bool is_inside = sign * (from.height - level) >= 0;
    if (is_inside) rest.push_back(from);
    if (is_inside == (sign * (to.height - level) >= 0)) continue;
    const double share = (level - from.height) / (to.height - from.height);
    rest.push_back({std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share), level});
  }
  return rest;
}

void add_cell(std::vector<Corner> cell, double low, double high,
              std::vector<std::vector<Point>>& polygons) {
  const auto add = [&](const std::vector<Corner>& polygon) {
    if (polygon.size() < 3) return;
    polygons.emplace_back();
    for (const Corner corner : polygon) polygons.back().push_back({corner.x, corner.y});
  };
  std::erase_if(cell, [](Corner corner) { return !std::isfinite(corner.height); });
  if (cell.size() < 3) return;
  const auto [least, most] = std::ranges::minmax(cell, {}, &Corner::height);
  if (most.height < low || least.height > high) return;
  if (least.height >= low && most.height <= high) return add(cell);
  for (size_t k = 2; k < cell.size(); ++k)
    add(clipped(clipped({cell[0], cell[k - 1], cell[k]}, low, 1), high, -1));
}

}  // namespace

std::vector<std::vector<Point>> band_of(const Surface& surface, double low, double high) {
  const auto at = [&](size_t i, size_t j) {
    return Corner{surface.x[i], surface.y[j], surface.heights[j * surface.x.size() + i]};
  };
  std::vector<std::vector<Point>> polygons;
  for (size_t j = 1; j < surface.y.size(); ++j) {
    for (size_t i = 1; i < surface.x.size(); ++i)
      add_cell({at(i - 1, j - 1), at(i, j - 1), at(i, j), at(i - 1, j)}, low, high, polygons);
  }
  return polygons;
}

unsigned colour_of_height(double share) {
  constexpr std::array stops{0x3b2a7aU, 0x31688eU, 0x26a69aU, 0x7ad151U, 0xfde725U};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const size_t below = std::min(size_t(place), stops.size() - 2);
  unsigned colour = 0;
  for (const int shift : {16, 8, 0}) {
    const double part = std::lerp(double(stops[below] >> shift & 255),
                                  double(stops[below + 1] >> shift & 255), place - double(below));
    colour |= unsigned(std::lround(part)) << shift;
  }
  return colour;
}

}  // namespace qrcuda::chart
