#include "solver/sweep/starts.hpp"

#include <algorithm>

namespace qrcuda::sweep {
namespace {

// The root mean square of the unknowns' relative responses, each capped so that none rules alone.
double response(const Batch& batch, const std::vector<double>& start, Index input) {
  const double value = std::fabs(start[batch.size() + input]);
  const double scale = value > 0 ? value : 1;
  const double* slopes = start.data() + batch.point_size() + size_t(input) * batch.size();
  double sum = 1e-6;
  for (Index j = 0; j < batch.size(); ++j) {
    if (start[j] != 0) sum += std::min(std::pow(slopes[j] * scale / start[j], 2), 1e4);
  }
  return std::sqrt(sum) / scale;
}

}  // namespace

void Starts::add(std::vector<double> start) {
  constexpr size_t most_numbers = size_t{1} << 24;
  const size_t most = std::clamp<size_t>(most_numbers / (start.size() + 1), 4, 64);
  std::replace_if(
      start.begin() + batch_.point_size(), start.end(),
      [](double slope) { return !std::isfinite(slope); }, 0.0);
  const std::scoped_lock lock(mutex_);
  for (Index k = 0; starts_.empty() && k < batch_.input_count; ++k) {
    weights_.push_back(response(batch_, start, k));
  }
  if (starts_.size() == most) starts_.erase(starts_.begin() + 1);
  starts_.push_back(std::make_shared<const std::vector<double>>(std::move(start)));
}

Start Starts::latest() const {
  const std::scoped_lock lock(mutex_);
  return starts_.empty() ? nullptr : starts_.back();
}

std::vector<Start> Starts::all() const {
  const std::scoped_lock lock(mutex_);
  return {starts_.begin(), starts_.end()};
}

size_t Starts::nearest(std::span<const Start> starts, std::span<const double> inputs) const {
  const auto distance = [&](const Start& start) {
    double sum = 0;
    for (size_t k = 0; k < inputs.size(); ++k) {
      sum += weights_[k] * std::fabs(inputs[k] - (*start)[batch_.size() + k]);
    }
    return sum;
  };
  return std::ranges::min_element(starts, {}, distance) - starts.begin();
}

}  // namespace qrcuda::sweep
