#pragma once

#include "hosts/chart/chart.hpp"

namespace qrcuda::chart {

// Maps numbers to the range from 0 to 1.
class Scale {
 public:
  using Ticks = std::vector<std::pair<double, std::string>>;

  // `margin` is the share of the values' range to add at each end.
  Scale(Axis axis, std::span<const double> values, double margin);

  double operator()(double value) const { return (warped(value) - low_) / (high_ - low_); }
  // Round numbers, with their labels.
  Ticks ticks(double most) const;

 private:
  double warped(double value) const;
  Ticks ticks_within_decades() const;
  double round_step(double least) const;

  Axis axis_;
  double low_, high_;
};

}  // namespace qrcuda::chart
