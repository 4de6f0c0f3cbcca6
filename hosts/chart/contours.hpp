#pragma once

#include "hosts/chart/chart.hpp"

namespace qrcuda::chart {

// The polygons in which the surface is at least at `low` and at most at `high`, with the heights
// taken as linear over the triangles of the grid.
std::vector<std::vector<Point>> band_of(const Surface& surface, double low, double high);

// From dark blue at 0 through green to yellow at 1.
unsigned colour_of_height(double share);

}  // namespace qrcuda::chart
