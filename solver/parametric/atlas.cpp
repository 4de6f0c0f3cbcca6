#include "solver/parametric/atlas.hpp"

#include <algorithm>
#include <numeric>

namespace qrcuda::parametric {
namespace {

bool lies_within(const Region::Side* sides, const double* inputs, size_t width) {
  double squared = 0;
  bool is_in_box = true;
  for (size_t k = 0; k < width; ++k) {
    const double part = (inputs[k] - sides[k].centre) * sides[k].weight;
    squared += part * part;
    is_in_box &= (inputs[k] >= sides[k].low) & (inputs[k] <= sides[k].high);
  }
  return is_in_box && squared <= 1;
}

}  // namespace

Atlas::Atlas(std::vector<Region> regions) : regions_(std::move(regions)), rows_(regions_.size()) {
  if (regions_.empty()) return;
  std::vector<int> all(regions_.size());
  std::iota(all.begin(), all.end(), 0);
  for (const int k : all) {
    nodes_.push_back({.next = {k, k}});
    const double margin = regions_[k].margin;
    for (const Region::Side& side : regions_[k].sides) {
      const double more = margin * (side.high - side.low);
      sides_.push_back(
          {side.low - more, side.high + more, side.centre, side.weight / (1 + 2 * margin)});
    }
  }
  root_ = add_node(std::move(all), 0);
}

// By the most even cut that goes through no box. Cells come from such cuts, so there is one.
int Atlas::add_node(std::vector<int> regions, int depth) {
  depth_ = std::max(depth_, depth);
  const auto side = [&](int region, size_t input) { return regions_[region].sides[input]; };
  Node best;
  std::vector<int> low, high;
  for (size_t input = 0; input < regions_[0].sides.size(); ++input) {
    std::ranges::sort(regions, {}, [&](int k) { return side(k, input).low + side(k, input).high; });
    double highest = -infinity;
    for (auto next = regions.begin() + 1; next < regions.end(); ++next) {
      highest = std::max(highest, side(next[-1], input).high);
      double lowest = infinity;
      for (const int k : std::span(next, regions.end()))
        lowest = std::min(lowest, side(k, input).low);
      const auto evenness = size_t(std::min(next - regions.begin(), regions.end() - next));
      const bool is_gap = highest <= lowest && side(regions.back(), input).high > highest;
      if (!is_gap || evenness <= std::min(low.size(), high.size())) continue;
      best = {input, std::midpoint(highest, lowest)};
      low.assign(regions.begin(), next);
      high.assign(next, regions.end());
    }
  }
  if (low.empty()) return regions.front();
  best.next = {add_node(std::move(low), depth + 1), add_node(std::move(high), depth + 1)};
  nodes_.push_back(best);
  return static_cast<int>(nodes_.size()) - 1;
}

std::vector<Flock> Atlas::sort(std::vector<int>& rows, std::span<const double> inputs) {
  if (is_empty()) return {};
  const size_t width = regions_[0].sides.size();
  for (std::vector<int>& own : rows_) own.clear();
  std::erase_if(rows, [&](int row) {
    const double* own = &inputs[row * width];
    int node = root_;
    // Always to the full depth, which spares the processor a guess for each row.
    for (int depth = 0; depth < depth_; ++depth)
      node = nodes_[node].next[own[nodes_[node].input] > nodes_[node].cut ? 1 : 0];
    if (!lies_within(&sides_[node * width], own, width)) return false;
    rows_[node].push_back(row);
    return true;
  });
  std::vector<Flock> flocks;
  for (size_t k = 0; k < regions_.size(); ++k) {
    const Region& region = regions_[k];
    if (!rows_[k].empty())
      flocks.push_back(
          {region.from.get(), rows_[k], region.bend.empty() ? nullptr : region.bend.data()});
  }
  return flocks;
}

}  // namespace qrcuda::parametric
