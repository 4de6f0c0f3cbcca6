#include "hosts/chart/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace qrcuda::chart {

Scale::Scale(Axis axis, std::span<const double> values, double margin)
    : axis_(std::move(axis)), low_(HUGE_VAL), high_(-HUGE_VAL) {
  for (const double value : values) {
    if (!std::isfinite(warped(value))) continue;
    low_ = std::min(low_, warped(value));
    high_ = std::max(high_, warped(value));
  }
  if (low_ > high_) low_ = high_ = 0;
  const bool is_flat = high_ - low_ <= 1e-9 * std::fabs(high_);
  double room =
      is_flat ? std::max(0.01 * std::fabs(high_), high_ == 0 ? 1.0 : 0) : margin * (high_ - low_);
  if (!axis_.categories.empty()) room = 0.5;
  if (axis_.is_logarithmic) room = std::max(room, (1.1 - (high_ - low_)) / 2);
  low_ -= room;
  high_ += room;
}

Scale::Ticks Scale::ticks(double most) const {
  Ticks ticks;
  for (size_t k = 0; k < axis_.categories.size(); ++k) ticks.emplace_back(k, axis_.categories[k]);
  if (!ticks.empty()) return ticks;
  if (axis_.is_logarithmic && 3 * (high_ - low_) <= most) return ticks_within_decades();
  const double step = round_step((high_ - low_) / std::max(most, 2.0));
  for (double k = std::ceil(low_ / step); k * step <= high_ && ticks.size() < 50; ++k) {
    const double value = axis_.is_logarithmic ? std::pow(10, k * step) : k * step + 0.0;
    ticks.emplace_back(value, fmt::format("{:.{}g}", value, axis_.is_logarithmic ? 5 : 11));
  }
  return ticks;
}

double Scale::warped(double value) const {
  return axis_.is_logarithmic ? std::log10(value) : value;
}

Scale::Ticks Scale::ticks_within_decades() const {
  Ticks ticks;
  for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; ++decade) {
    for (const double digit : {1, 2, 5}) {
      const double value = digit * std::pow(10, decade);
      if (warped(value) < low_ || warped(value) > high_) continue;
      ticks.emplace_back(value, fmt::format("{:.5g}", value));
    }
  }
  return ticks;
}

double Scale::round_step(double least) const {
  if (axis_.is_logarithmic) return std::ceil(least);
  if (axis_.is_whole) least = std::max(least, 1.0);
  const double decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

}  // namespace qrcuda::chart
