#include "solver/statistics/sketch.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

#include "core/system/operator.hpp"

namespace qrcuda::statistics {

void Sketch::merge() {
  // A centroid at the median has a thousandth of the values, and one in a tail fewer.
  constexpr double resolution = 2e-3;
  if (waiting_.empty()) return;
  boost::sort::pdqsort_branchless(waiting_.begin(), waiting_.end());
  count_ += double(waiting_.size());
  std::vector<Centroid> merged;
  double below = 0, room = 0, first = 0, sum = 0;
  const auto take = [&](Centroid next) {
    if (next.weight > room || below + next.weight == count_) {
      if (!merged.empty()) merged.back().mean = first + sum / merged.back().weight;
      merged.push_back({first = next.mean, 0});
      room = resolution * std::sqrt(below * (count_ - below));
      sum = 0;
    }
    sum += (next.mean - first) * next.weight;
    merged.back().weight += next.weight;
    room -= next.weight;
    below += next.weight;
  };
  auto old = centroids_.begin();
  for (const double value : waiting_) {
    while (old != centroids_.end() && old->mean < value) take(*old++);
    take({value, 1});
  }
  std::for_each(old, centroids_.end(), take);
  centroids_ = std::move(merged);
  waiting_.clear();
}

double Sketch::quantile(double share) const {
  double rank = std::clamp(share, 0.0, 1.0) * (count_ - 1);
  for (size_t k = 0; k + 1 < centroids_.size(); ++k) {
    const double gap = (centroids_[k].weight + centroids_[k + 1].weight) / 2;
    if (rank < gap) return std::lerp(centroids_[k].mean, centroids_[k + 1].mean, rank / gap);
    rank -= gap;
  }
  return centroids_.empty() ? not_a_number : centroids_.back().mean;
}

double Sketch::share_below(double value) const {
  if (centroids_.empty() || value <= centroids_.front().mean) return 0;
  double rank = 0;
  for (size_t k = 0; k + 1 < centroids_.size(); ++k) {
    const auto &low = centroids_[k], &high = centroids_[k + 1];
    const double gap = (low.weight + high.weight) / 2;
    if (value <= high.mean)
      return (rank + gap * (value - low.mean) / (high.mean - low.mean)) / (count_ - 1);
    rank += gap;
  }
  return 1;
}

}  // namespace qrcuda::statistics
