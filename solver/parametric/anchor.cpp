#include "solver/parametric/anchor.hpp"

#include <algorithm>

#include "kernels/scenarios/plan.hpp"
#include "solver/continuation/follower.hpp"
#include "solver/parametric/hermite.hpp"

namespace qrcuda::parametric {
namespace {

std::vector<double> way_between(const Anchor& from, const Anchor& to, const Batch& batch) {
  std::vector<double> way(batch.input_count);
  std::ranges::transform(to.inputs(batch), from.inputs(batch), way.begin(), std::minus<>());
  return way;
}

std::vector<double> slopes_along(const Anchor& anchor, std::span<const double> way, size_t size) {
  std::vector<double> slopes(size, 0);
  for (size_t k = 0; k < way.size(); ++k) {
    if (way[k] == 0) continue;
    for (size_t j = 0; j < size; ++j) slopes[j] += anchor.tangents[k * size + j] * way[k];
  }
  return slopes;
}

double scaled_length(std::span<const double> move, const Anchor& at, Index size, const Box& box) {
  double length = 0;
  for (Index j = 0; j < size; ++j)
    length = std::max(length, std::fabs(move[j]) / variable_scale(at.point[j], box.nominal[j]));
  return length;
}

}  // namespace

// Where the inputs' effects cancel, the tangents miss by a part of those, and not of the chord.
Chord chord_between(const Anchor& a, const Anchor& b, const Batch& batch, const Box& box) {
  constexpr double most_missed = 0.25;
  // Where the unknowns stand still, their tangents miss by more than any part of that.
  constexpr double least_chord = 1e-5;
  const std::vector<double> way = way_between(a, b, batch);
  const size_t size = batch.size();
  const std::vector<double> first = slopes_along(a, way, size), second = slopes_along(b, way, size);
  std::vector<double> effects(size, 0);  // Squared, at the end where they are less.
  for (size_t k = 0; k < way.size() && way.size() > 1; ++k) {
    for (size_t j = 0; j < size; ++j)
      effects[j] +=
          way[k] * way[k] *
          std::min(std::pow(a.tangents[k * size + j], 2), std::pow(b.tangents[k * size + j], 2));
  }
  double chord = least_chord, missed = 0, effect = 0;
  const Index free_size = batch.free_size();
#pragma omp simd reduction(max : chord, missed, effect)
  for (Index j = 0; j < free_size; ++j) {
    const auto larger = [](double x, double y) { return x > y ? x : y; };
    const double change = b.point[j] - a.point[j];
    const double weight =
        1 / larger(larger(std::fabs(a.point[j]), std::fabs(b.point[j])), box.nominal[j]);
    chord = larger(chord, std::fabs(change) * weight);
    effect = larger(effect, effects[j] * weight * weight);
    missed = larger(missed,
                    larger(std::fabs(first[j] - change), std::fabs(second[j] - change)) * weight);
  }
  const double strain = missed / (most_missed * std::max(chord, std::sqrt(effect)));
  // Tangents say nothing of what lies beyond a corner, but the determinant does.
  const bool is_excused = strain > 1 && a.sign * b.sign > 0 &&
                          chord <= 2 * continuation::longest_step &&
                          are_across_corners(pieces_at(batch, a.point), pieces_at(batch, b.point));
  return {chord, is_excused ? 1 : strain};
}

double reach_of(const Anchor& anchor, std::span<const double> change, const Batch& batch,
                const Box& box) {
  return scaled_length(slopes_along(anchor, change, batch.size()), anchor, batch.free_size(), box);
}

std::vector<double> effects_at(const Anchor& anchor, const Batch& batch, const Box& box) {
  std::vector<double> effects(batch.input_count);
  const Index free_size = batch.free_size();
  for (size_t k = 0; k < effects.size(); ++k)
    effects[k] =
        scaled_length(std::span(anchor.tangents).subspan(k * batch.size()), anchor, free_size, box);
  return effects;
}

std::vector<double> changes_of_effects(const Anchor& a, const Anchor& b, const Batch& batch,
                                       const Box& box) {
  Anchor difference = a;
  std::ranges::transform(a.tangents, b.tangents, difference.tangents.begin(), std::minus<>());
  return effects_at(difference, batch, box);
}

std::vector<double> hermite_between(const Anchor& from, const Anchor& to, const Anchor* third,
                                    const Batch& batch) {
  std::vector<double> hermite(scenarios::hermite_size(batch), 0);
  const std::vector<double> way = way_between(from, to, batch);
  const size_t size = batch.size(), inputs = way.size();
  const size_t leader =
      std::ranges::max_element(way, {}, [](double change) { return std::fabs(change); }) -
      way.begin();
  if (way[leader] == 0) return hermite;
  hermite[leader] = 1 / way[leader];
  const double place =
      third != nullptr ? way_between(from, *third, batch)[leader] / way[leader] : 0;
  // A knot that is too near the others would only add its rounding.
  const bool has_third = std::fabs(place - 0.5) > 0.7;
  const std::vector<double> first = slopes_along(from, way, size),
                            second = slopes_along(to, way, size);
  const std::vector<double> last =
      has_third ? slopes_along(*third, way, size) : std::vector<double>{};
  const auto knot = [&](size_t j) { return Knot{place, third->point[j], last[j]}; };
  const auto fill = [&](const auto& far) {
    for (size_t j = 0; j < size; ++j) {
      const auto terms =
          hermite_through({0, from.point[j], first[j]}, {1, to.point[j], second[j]}, far(j));
      for (size_t k = 0; k < terms.size(); ++k) hermite[inputs + terms.size() * j + k] = terms[k];
    }
  };
  has_third ? fill(knot) : fill([](size_t) { return std::nullopt; });
  return hermite;
}

std::optional<double> place_on_line(std::span<const double> origin, std::span<const double> goal,
                                    std::span<const double> inputs) {
  std::optional<double> place;
  for (size_t k = 0; k < origin.size(); ++k) {
    const double way = goal[k] - origin[k], own = inputs[k] - origin[k];
    if (way == 0 && own == 0) continue;
    if (way == 0 || (place && std::fabs(own / way - *place) > 1e-9 * std::fabs(*place)))
      return std::nullopt;
    if (!place) place = own / way;
  }
  return place.value_or(1);
}

}  // namespace qrcuda::parametric
