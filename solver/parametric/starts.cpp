#include "solver/parametric/starts.hpp"

#include <algorithm>

#include "kernels/scenarios/engine.hpp"
#include "solver/parametric/hermite.hpp"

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

// From a start, as its bend measures it.
double distance_along(const Batch& batch, const std::vector<double>& start,
                      std::span<const double> inputs) {
  double distance = 0;
  for (size_t k = 0; k < inputs.size(); ++k)
    distance += start[scenarios::bend_place(batch) + k] * (inputs[k] - start[batch.size() + k]);
  return distance;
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

// Hermite's polynomial through this start, at distance 0, the nearest one, at -1, and the next on
// their line if there is one. In a fine sweep it predicts so well that the first correction is the
// last.
void Starts::add_bend(std::vector<double>& start) const {
  const size_t size = batch_.size(), inputs = batch_.input_count, first = start.size();
  start.resize(first + inputs + scenarios::bend_terms * size, 0);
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
  const auto [third, distance] = next_behind(start, way);
  for (size_t j = 0; j < size; ++j) {
    const auto knot = [&](const std::vector<double>& of, double at) {
      double slope = 0;
      for (size_t k = 0; k < inputs; ++k) slope += of[batch_.point_size() + k * size + j] * way[k];
      return Knot{at, of[j], slope};
    };
    const auto far = third ? std::optional(Knot{distance, (*third)[j]}) : std::nullopt;
    std::ranges::copy(bend_through(knot(start, 0), knot(other, -1), far),
                      &start[first + inputs + scenarios::bend_terms * j]);
  }
}

// Not so near the other that rounding would rule, nor so far that it tells nothing.
std::pair<const std::vector<double>*, double> Starts::next_behind(
    const std::vector<double>& start, std::span<const double> way) const {
  constexpr double nearest_distance = -1.2;
  const size_t size = batch_.size();
  double length = 0;
  for (size_t k = 0; k < way.size(); ++k) length += weights_[k] * std::fabs(way[k]);
  std::pair<const std::vector<double>*, double> best{nullptr, -6};
  for (const Start& other : starts_) {
    const double distance =
        distance_along(batch_, start, std::span(*other).subspan(size, way.size()));
    double aside = 0;
    for (size_t k = 0; k < way.size(); ++k)
      aside += weights_[k] * std::fabs((*other)[size + k] - start[size + k] - distance * way[k]);
    if (distance < nearest_distance && distance > best.second && aside <= 1e-9 * length)
      best = {other.get(), distance};
  }
  return best;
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
  return std::fabs(distance_along(batch_, *nearest(inputs), inputs)) < 1.001;
}

}  // namespace qrcuda::parametric
