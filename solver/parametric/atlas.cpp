#include "solver/parametric/atlas.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/support/parallel.hpp"

namespace qrcuda::parametric {
namespace {

// Both keep their order. It takes no branch, which would be a guess for each row.
template <class Test>
size_t partition(std::span<int> rows, int* others, const Test& comes_first) {
  size_t first = 0, second = 0;
  for (const int row : rows) {
    const bool is_first = comes_first(row);
    rows[first] = others[second] = row;
    first += is_first ? 1 : 0;
    second += is_first ? 0 : 1;
  }
  std::copy_n(others, second, rows.begin() + ptrdiff_t(first));
  return first;
}

bool lies_within(std::span<const Region::Side> sides, const double* inputs) {
  double squared = 0;
  bool is_in_box = true;
  for (const Region::Side& side : sides) {
    const double value = *inputs++, part = (value - side.centre) * side.weight;
    squared += part * part;
    is_in_box &= (value >= side.low) & (value <= side.high);
  }
  return is_in_box & (squared <= 1);
}

}  // namespace

Atlas::Atlas(std::vector<Region> regions) : regions_(std::move(regions)) {
  if (regions_.empty()) return;
  std::vector<int> all(regions_.size());
  std::iota(all.begin(), all.end(), 0);
  root_ = add_node(std::move(all));
  for (Region& region : regions_) {
    for (Region::Side& side : region.sides) {
      const double more = region.margin * (side.high - side.low);
      side = {side.low - more, side.high + more, side.centre,
              side.weight / (1 + 2 * region.margin)};
    }
  }
}

// By the cut that goes through no box and divides the rows most evenly. Cells come from such cuts,
// so there is one.
int Atlas::add_node(std::vector<int> regions) {
  const auto side = [&](int region, size_t input) { return regions_[region].sides[input]; };
  size_t all_rows = 0, most_even = 0;
  for (const int k : regions) all_rows += regions_[k].rows;
  Node best;
  std::vector<int> low, high;
  std::vector<double> lowest(regions.size() + 1, infinity);  // From each place on.
  for (size_t input = 0; input < regions_[0].sides.size(); ++input) {
    std::ranges::sort(regions, {}, [&](int k) { return side(k, input).low + side(k, input).high; });
    for (size_t k = regions.size(); k-- > 0;)
      lowest[k] = std::min(lowest[k + 1], side(regions[k], input).low);
    double highest = -infinity;
    for (size_t k = 1, rows = 0; k < regions.size(); ++k) {
      highest = std::max(highest, side(regions[k - 1], input).high);
      rows += regions_[regions[k - 1]].rows;
      const bool is_gap = highest <= lowest[k] && side(regions.back(), input).high > highest;
      if (!is_gap || std::min(rows, all_rows - rows) <= most_even) continue;
      most_even = std::min(rows, all_rows - rows);
      best = {input, std::midpoint(highest, lowest[k])};
      low.assign(regions.begin(), regions.begin() + ptrdiff_t(k));
      high.assign(regions.begin() + ptrdiff_t(k), regions.end());
    }
  }
  if (low.empty()) return regions.front();
  best.next = {add_node(std::move(low)), add_node(std::move(high))};
  nodes_.push_back(best);
  return static_cast<int>(regions_.size() + nodes_.size()) - 1;
}

void Atlas::sort_part(size_t number, std::span<int> rows, std::span<const double> inputs,
                      Part& part) const {
  const size_t width = regions_[0].sides.size();
  if (rows.empty()) return;
  if (number >= regions_.size()) {
    const Node node = nodes_[number - regions_.size()];
    const double* column = &inputs[node.input];
    const size_t low =
        partition(rows, part.spare, [=](int row) { return column[row * width] <= node.cut; });
    sort_part(node.next[0], rows.first(low), inputs, part);
    sort_part(node.next[1], rows.subspan(low), inputs, part);
    return;
  }
  const size_t inside =
      partition(rows, part.spare, [=, sides = std::span(regions_[number].sides)](int row) {
        return lies_within(sides, &inputs[row * width]);
      });
  part.outside.insert(part.outside.end(), rows.begin() + ptrdiff_t(inside), rows.end());
  if (inside > 0) part.flocks.push_back(regions_[number].flock_of(rows.first(inside)));
}

// Each thread sorts a stretch of the rows, which is about the one that it goes on to solve. So no
// two write their results to the same line of the cache.
std::vector<Flock> Atlas::sort(std::vector<int>& rows, std::span<const double> inputs,
                               int threads) {
  if (is_empty()) return {};
  rows_ = std::exchange(rows, {});
  spare_.resize(rows_.size());
  std::vector<Part> parts(std::max(threads_for(20 * rows_.size(), threads), 1));
  parallel_for(parts.size(), static_cast<int>(parts.size()), [&](size_t k) {
    const size_t first = k * rows_.size() / parts.size(),
                 last = (k + 1) * rows_.size() / parts.size();
    parts[k].spare = spare_.data() + first;
    sort_part(root_, std::span(rows_).subspan(first, last - first), inputs, parts[k]);
  });
  std::vector<Flock> flocks;
  for (const Part& part : parts) {
    flocks.insert(flocks.end(), part.flocks.begin(), part.flocks.end());
    rows.insert(rows.end(), part.outside.begin(), part.outside.end());
  }
  return flocks;
}

}  // namespace qrcuda::parametric
