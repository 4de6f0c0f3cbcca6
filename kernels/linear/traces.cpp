#include "kernels/linear/traces.hpp"

#include <algorithm>
#include <functional>

namespace qrcuda::linear {

bool Traces::are_present() const {
  return !std::ranges::equal(point, nominal, std::not_fn(is_trace));
}

std::vector<double> Traces::pivot_weights() const {
  std::vector<double> weights(point.size());
  for (size_t j = 0; j < point.size(); ++j) {
    const double part = std::fabs(point[j]) / nominal[j];
    weights[j] = part < 1 ? std::sqrt(std::max(part, largest_trace)) : 1;
  }
  return weights;
}

void Traces::cancel(std::span<double> correction) const {
  constexpr double least_rest = 1e-6;
  for (size_t j = 0; j < point.size(); ++j) {
    if (std::fabs(point[j] + correction[j]) <= least_rest * std::fabs(point[j]) &&
        is_trace(point[j], nominal[j]))
      correction[j] = -point[j];
  }
}

}  // namespace qrcuda::linear
