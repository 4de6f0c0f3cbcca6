#include "solver/parametric/starts.hpp"

#include <algorithm>

#include "kernels/scenarios/engine.hpp"

namespace qrcuda::parametric {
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
  std::replace_if(
      start.begin() + batch_.point_size(), start.end(),
      [](double slope) { return !std::isfinite(slope); }, 0.0);
  for (Index k = 0; starts_.empty() && k < batch_.input_count; ++k) {
    weights_.push_back(response(batch_, start, k));
  }
  start.resize(scenarios::bend_place(batch_));
  add_bend(start);
  keep(std::make_shared<const std::vector<double>>(std::move(start)));
}

// Hermite's cubic through this start, at distance 0, and the nearest one, at -1. In a fine sweep it
// predicts so well that the first correction is the last.
void Starts::add_bend(std::vector<double>& start) const {
  const size_t size = batch_.size(), inputs = batch_.input_count, first = start.size();
  start.resize(first + inputs + 2 * size, 0);
  if (starts_.empty()) return;
  const std::vector<double>& other = *nearest(std::span(start).subspan(size, inputs));
  std::vector<double> way(inputs);
  double length = 0;  // Squared.
  for (size_t k = 0; k < inputs; ++k) {
    way[k] = start[size + k] - other[size + k];
    length += std::pow(weights_[k] * way[k], 2);
  }
  if (length == 0) return;
  for (size_t k = 0; k < inputs; ++k)
    start[first + k] = weights_[k] * weights_[k] * way[k] / length;
  for (size_t j = 0; j < size; ++j) {
    double slope = 0, other_slope = 0;
    for (size_t k = 0, place = batch_.point_size() + j; k < inputs; ++k, place += size) {
      slope += start[place] * way[k];
      other_slope += other[place] * way[k];
    }
    const double missed = other[j] - start[j] + slope;
    const double cubic = other_slope - slope + 2 * missed;
    // A strong bend may be a kink or a jump to another branch.
    if (!(std::fabs(missed) + std::fabs(cubic) <= 0.01 * std::fabs(start[j]))) continue;
    start[first + inputs + 2 * j] = missed + cubic;
    start[first + inputs + 2 * j + 1] = cubic;
  }
}

void Starts::keep(Start start) {
  constexpr size_t most_numbers = size_t{1} << 24;
  if (starts_.size() == std::clamp<size_t>(most_numbers / (start->size() + 1), 4, 64))
    starts_.erase(starts_.begin() + 1);
  starts_.push_back(std::move(start));
}

void Starts::merge(const Starts& copy, const Starts& before) {
  for (const Start& start : copy.starts_) {
    if (std::ranges::count(before.starts_, start) == 0) keep(start);
  }
}

const Start& Starts::nearest(std::span<const double> inputs) const {
  const auto distance = [&](const Start& start) {
    double sum = 0;
    for (size_t k = 0; k < inputs.size(); ++k) {
      sum += weights_[k] * std::fabs(inputs[k] - (*start)[batch_.size() + k]);
    }
    return sum;
  };
  return *std::ranges::min_element(starts_, {}, distance);
}

bool Starts::is_within_bend(std::span<const double> inputs) const {
  const std::vector<double>& start = *nearest(inputs);
  double distance = 0;
  for (size_t k = 0; k < inputs.size(); ++k)
    distance += start[scenarios::bend_place(batch_) + k] * (inputs[k] - start[batch_.size() + k]);
  return std::fabs(distance) < 1.001;
}

}  // namespace qrcuda::parametric
