#pragma once

#include <string>
#include <vector>

#include "core/system/interpolation.hpp"

namespace qrcuda {

// A function of one or two inputs, given on a grid. Beyond its knots it goes on by its tangent, so
// that a solve may pass there. A reader whose table ends at its knots adds an inequality.
struct Table {
  std::vector<double> first_knots;
  std::vector<double> second_knots{0};  // With one knot, that input has no effect.
  std::vector<double> values;           // The second input changes fastest.
  // If so it is Fritsch and Butland's monotone cubic along each line of the grid, and bicubic
  // between them. If not, it is linear along each input.
  bool is_cubic = false;

  bool operator==(const Table&) const = default;
};

// Why it defines no function; empty if it does.
std::string fault_of(const Table& table);

// All the tables of one system.
struct Tables {
  explicit Tables(std::vector<Table> tables);

  double look_up(double number, double x, double y, int quantity = interpolation::Value) const {
    return interpolation::look_up(packed.data(), number, x, y, quantity);
  }

  std::vector<Table> list;
  std::vector<double> packed;  // As interpolation.hpp describes.
};

}  // namespace qrcuda
