#include "core/system/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace qrcuda {
namespace {

using Numbers = std::vector<double>;

// From the two secants nearest an end, and no steeper than keeps the last piece monotone.
double end_slope(double width, double next_width, double secant, double next_secant) {
  const double slope =
      ((2 * width + next_width) * secant - width * next_secant) / (width + next_width);
  if (slope * secant <= 0) return 0;
  return std::fabs(slope) > 3 * std::fabs(secant) ? 3 * secant : slope;
}

// At each knot of one line of the grid, whose numbers lie `stride` apart.
void find_monotone_slopes(std::span<const double> knots, const double* values, size_t stride,
                          double* slopes) {
  const size_t last = knots.size() - 1;
  const auto width = [&](size_t k) { return knots[k + 1] - knots[k]; };
  const auto secant = [&](size_t k) {
    return (values[(k + 1) * stride] - values[k * stride]) / width(k);
  };
  if (last == 0) return;
  if (last == 1) return void(slopes[0] = slopes[stride] = secant(0));
  slopes[0] = end_slope(width(0), width(1), secant(0), secant(1));
  slopes[last * stride] =
      end_slope(width(last - 1), width(last - 2), secant(last - 1), secant(last - 2));
  for (size_t k = 1; k < last; ++k) {
    const double before = secant(k - 1), after = secant(k);
    if (before == 0 || after == 0 || (before < 0) != (after < 0)) continue;
    const double a = 2 * width(k) + width(k - 1), b = width(k) + 2 * width(k - 1);
    slopes[k * stride] = (a + b) / (a / before + b / after);
  }
}

Numbers slopes_along_first(const Table& table, const Numbers& values) {
  Numbers slopes(values.size(), 0);
  const size_t stride = table.second_knots.size();
  for (size_t j = 0; j < stride; ++j)
    find_monotone_slopes(table.first_knots, &values[j], stride, &slopes[j]);
  return slopes;
}

Numbers slopes_along_second(const Table& table, const Numbers& values) {
  Numbers slopes(values.size(), 0);
  for (size_t k = 0; k < values.size(); k += table.second_knots.size())
    find_monotone_slopes(table.second_knots, &values[k], 1, &slopes[k]);
  return slopes;
}

void pack(const Table& table, Numbers& packed) {
  const auto append = [&](const Numbers& more) {
    packed.insert(packed.end(), more.begin(), more.end());
  };
  append({double(table.first_knots.size()), double(table.second_knots.size()),
          table.is_cubic ? 1.0 : 0.0});
  append(table.first_knots);
  append(table.second_knots);
  append(table.values);
  if (!table.is_cubic) return;
  const Numbers along_first = slopes_along_first(table, table.values);
  append(along_first);
  if (table.second_knots.size() == 1) return;
  const Numbers along_second = slopes_along_second(table, table.values);
  append(along_second);
  // The mean of both orders, so that the inputs' order does not matter.
  Numbers mixed = slopes_along_second(table, along_first);
  std::ranges::transform(mixed, slopes_along_first(table, along_second), mixed.begin(),
                         [](double a, double b) { return (a + b) / 2; });
  append(mixed);
}

}  // namespace

std::string fault_of(const Table& table) {
  if (table.first_knots.size() < 2 || table.second_knots.empty())
    return "a table needs at least two points";
  if (table.values.size() != table.first_knots.size() * table.second_knots.size()) {
    return fmt::format("a table has {} values for {} points", table.values.size(),
                       table.first_knots.size() * table.second_knots.size());
  }
  for (const Numbers* numbers : {&table.first_knots, &table.second_knots, &table.values}) {
    if (!std::ranges::all_of(*numbers, [](double x) { return std::isfinite(x); }))
      return "a table has a number that is not finite";
  }
  for (const Numbers* knots : {&table.first_knots, &table.second_knots}) {
    if (const auto k = std::ranges::adjacent_find(*knots, std::greater_equal()); k != knots->end())
      return fmt::format("a table's points must rise, but {} is followed by {}", k[0], k[1]);
  }
  return "";
}

Tables::Tables(std::vector<Table> tables) : list(std::move(tables)), packed(list.size()) {
  for (size_t k = 0; k < list.size(); ++k) {
    packed[k] = double(packed.size());
    pack(list[k], packed);
  }
}

}  // namespace qrcuda
