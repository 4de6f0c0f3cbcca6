#include "solver/parametric/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace qrcuda::parametric {
namespace {

// The row for which `measure` is largest. It is called once for each.
template <class Measure>
std::pair<int, double> extreme_row(std::span<const int> rows, const Measure& measure) {
  std::pair<int, double> best{rows.front(), -HUGE_VAL};
  for (const int row : rows) {
    if (const double value = measure(row); value > best.second) best = {row, value};
  }
  return best;
}

}  // namespace

Cells::Cells(std::span<const double> inputs, std::span<const double> effects, size_t least_piece)
    : inputs_(inputs), width_(effects.size()), least_piece_(least_piece), weights_(width_) {
  // An input that does little at the base case may do much elsewhere.
  constexpr double least_share = 0.1;
  const std::vector<double> ranges = ranges_of(all_rows());
  double most = 1e-300;
  for (size_t k = 0; k < width_; ++k) most = std::max(most, effects[k] * ranges[k]);
  for (size_t k = 0; k < width_; ++k)
    weights_[k] = std::isnormal(ranges[k])
                      ? std::max(effects[k] * ranges[k] / most, least_share) / ranges[k]
                      : 0;
}

std::vector<int> Cells::all_rows() const {
  std::vector<int> rows(inputs_.size() / width_);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<double> Cells::ranges_of(std::span<const int> rows) const {
  std::vector<double> low(width_, HUGE_VAL), high(width_, -HUGE_VAL);
  for (const int row : rows) {
    for (size_t k = 0; k < width_; ++k) {
      low[k] = std::min(low[k], inputs_of(row)[k]);
      high[k] = std::max(high[k], inputs_of(row)[k]);
    }
  }
  std::ranges::transform(high, low, high.begin(), std::minus<>());
  return high;
}

double Cells::distance(std::span<const double> a, std::span<const double> b) const {
  double sum = 0;
  for (size_t k = 0; k < width_; ++k) sum += std::pow((a[k] - b[k]) * weights_[k], 2);
  return std::sqrt(sum);
}

// Of length 1, once weighted.
std::vector<double> Cells::way(int from, int to) const {
  const double length = distance(inputs_of(from), inputs_of(to));
  std::vector<double> direction(width_, 0);
  for (size_t k = 0; k < width_ && length > 0; ++k)
    direction[k] = (inputs_of(to)[k] - inputs_of(from)[k]) * weights_[k] / length;
  return direction;
}

double Cells::dot(std::span<const double> origin, int row,
                  std::span<const double> direction) const {
  double sum = 0;
  for (size_t k = 0; k < width_; ++k)
    sum += (inputs_of(row)[k] - origin[k]) * weights_[k] * direction[k];
  return sum;
}

std::vector<double> Cells::middle_of(std::span<const int> rows) const {
  std::vector<double> middle(width_, 0);
  for (const int row : rows) {
    for (size_t k = 0; k < width_; ++k) middle[k] += inputs_of(row)[k] / double(rows.size());
  }
  return middle;
}

std::vector<Cell> Cells::first() const {
  std::vector<Cell> cells;
  add(all_rows(), cells);
  return cells;
}

void Cells::add(std::vector<int> rows, std::vector<Cell>& cells) const {
  // Their corners fill a tile on the CPU.
  constexpr size_t most_pieces = 7;
  std::vector<double> middle = middle_of(rows);
  const auto [first, radius] =
      extreme_row(rows, [&](int row) { return distance(inputs_of(row), middle); });
  const std::span<const double> origin = inputs_of(first);
  const int second =
      extreme_row(rows, [&](int row) { return distance(inputs_of(row), origin); }).first;
  const std::vector<double> along = way(first, second);
  const auto aside = [&](int row) {
    return std::pow(distance(inputs_of(row), origin), 2) - std::pow(dot(origin, row, along), 2);
  };
  const auto [third, width] = extreme_row(rows, aside);
  if (width <= 1e-13 * radius * radius) {
    const size_t axis =
        std::ranges::max_element(along, {}, [](double part) { return std::fabs(part); }) -
        along.begin();
    const auto place = [&](int row) { return inputs_of(row)[axis]; };
    if (!std::ranges::is_sorted(rows, {}, place)) std::ranges::stable_sort(rows, {}, place);
    return add_pieces(rows, std::clamp<size_t>(rows.size() * 3 / least_piece_, 1, most_pieces),
                      cells);
  }
  std::vector<double> across = way(first, third);
  const double cosine = std::inner_product(across.begin(), across.end(), along.begin(), 0.0);
  for (size_t k = 0; k < width_; ++k) across[k] -= cosine * along[k];
  const int fourth = extreme_row(rows, [&](int row) { return -dot(origin, row, across); }).first;
  const int centre =
      extreme_row(rows, [&](int row) { return -distance(inputs_of(row), middle); }).first;
  std::vector<double> ranges = ranges_of(rows);
  Cell& cell = cells.emplace_back(Cell{.rows = std::move(rows),
                                       .ranges = std::move(ranges),
                                       .centre = std::move(middle),
                                       .radius = radius});
  for (const int row : {centre, first, second, third, fourth}) {
    if (std::ranges::count(cell.corners, row) == 0) cell.corners.push_back(row);
  }
}

// Neighbours share their end.
void Cells::add_pieces(std::span<const int> line, size_t count, std::vector<Cell>& cells) const {
  count = std::max<size_t>(std::min(count, line.size() - 1), 1);
  const auto cut = [&](size_t k) { return k * (line.size() - 1) / count; };
  for (size_t k = 0; k < count; ++k) {
    const std::span<const int> rows = line.subspan(cut(k), cut(k + 1) - cut(k) + 1);
    Cell cell{{rows.begin(), rows.end()}, {rows.front(), rows.back()}, true};
    if (count > 1) cell.beyond = line[cut(k == 0 ? 2 : k - 1)];
    cell.centre = middle_of(cell.corners);
    cell.radius = distance(inputs_of(rows.front()), cell.centre);
    cells.push_back(std::move(cell));
  }
}

size_t Cells::widest_input(const Cell& cell) const {
  std::pair<double, size_t> best{0, 0};
  for (size_t k = 0; k < cell.ranges.size(); ++k)
    best = std::max(best, {cell.ranges[k] * weights_[k], k});
  return best.second;
}

std::optional<size_t> Cells::coarsest_input(const Cell& cell) const {
  std::pair<ptrdiff_t, std::optional<size_t>> best{2, std::nullopt};
  for (size_t k = 0; k < cell.ranges.size(); ++k) {
    const auto value = [&](int row) { return inputs_of(row)[k]; };
    const ptrdiff_t ties = std::ranges::count(cell.rows, value(cell.corners[0]), value);
    if (cell.ranges[k] > 0 && ties > best.first) best = {ties, k};
  }
  return best.second;
}

std::vector<Cell> Cells::split(const Cell& cell, size_t input) const {
  std::vector<Cell> parts;
  if (cell.is_line) {
    if (cell.radius > 0 && cell.rows.size() > 2) add_pieces(cell.rows, 2, parts);
    return parts;
  }
  std::vector<double> values;
  for (const int row : cell.rows) values.push_back(inputs_of(row)[input]);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  const double median = *middle;
  const bool is_lowest = *std::min_element(values.begin(), middle + 1) == median;
  std::vector<int> low, high;
  for (const int row : cell.rows) {
    const double value = inputs_of(row)[input];
    (value < median || (is_lowest && value == median) ? low : high).push_back(row);
  }
  add(std::move(low), parts);
  add(std::move(high), parts);
  return parts;
}

}  // namespace qrcuda::parametric
