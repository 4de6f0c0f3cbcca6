#include "solver/newton/bracketing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace qrcuda {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr size_t most_candidates = 16;

struct Sample {
  double x, f;
};

std::vector<double> sample_places(double start, double scale, double lower, double upper) {
  std::vector<double> places{start, 0, lower, upper};
  for (const double sign : {-1.0, 1.0}) {
    for (int k = -40; k <= 80; ++k) places.push_back(start + sign * scale * std::exp2(k / 4.0));
    for (int k = -120; k <= 120; k += 2) places.push_back(sign * std::ldexp(1.0, k));
  }
  for (int k = 1; k < 64; ++k) places.push_back(lower + (upper - lower) * k / 64);
  std::erase_if(places, [&](double x) { return !std::isfinite(x) || x < lower || x > upper; });
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

// A root may lie between the last sample and the end of the domain.
Sample domain_edge(const ScalarFunction& f, Sample inside, double outside) {
  for (int step = 0; step < 64; ++step) {
    const double middle = inside.x + (outside - inside.x) / 2;
    const double value = f(middle);
    if (std::isfinite(value)) {
      inside = {middle, value};
    } else {
      outside = middle;
    }
  }
  return inside;
}

std::vector<Sample> take_samples(const ScalarFunction& f, const std::vector<double>& places) {
  std::vector<Sample> samples;
  for (const double x : places) {
    const Sample sample{x, f(x)};
    if (!samples.empty() && std::isfinite(sample.f) != std::isfinite(samples.back().f)) {
      const Sample last = samples.back();
      const Sample edge =
          std::isfinite(sample.f) ? domain_edge(f, sample, last.x) : domain_edge(f, last, x);
      if (edge.x != x && edge.x != last.x) samples.push_back(edge);
    }
    samples.push_back(sample);
  }
  return samples;
}

// The step from b to the root of the secant through a and b, or of the inverse parabola.
double interpolate(Sample a, Sample b, Sample c) {
  if (a.x == c.x) return (a.x - b.x) * b.f / (b.f - a.f);
  return (a.x - b.x) * (b.f / (a.f - b.f)) * (c.f / (a.f - c.f)) +
         (c.x - b.x) * (a.f / (c.f - a.f)) * (b.f / (c.f - b.f));
}

// Brent's method: b is the best point, c brackets the root with it, and a is the previous b.
double brent(const ScalarFunction& f, Sample b, Sample c) {
  Sample a = c;
  double step = b.x - a.x;
  double older_step = step;
  for (int iteration = 0; iteration < 200; ++iteration) {
    if (std::fabs(c.f) < std::fabs(b.f)) {
      std::swap(b, c);
      a = c;
    }
    const double least = 2 * epsilon * std::fabs(b.x) + std::numeric_limits<double>::min();
    const double half = (c.x - b.x) / 2;
    if (std::fabs(half) <= least || b.f == 0) break;
    const double guess = interpolate(a, b, c);
    const bool is_safe = guess / half > 0 && guess / half < 1.5 && std::fabs(older_step) >= least &&
                         std::fabs(guess) < std::fabs(older_step) / 2;
    older_step = is_safe ? step : half;
    step = is_safe ? guess : half;
    a = b;
    b.x += std::fabs(step) > least ? step : std::copysign(least, half);
    b.f = f(b.x);
    if (!std::isfinite(b.f)) return a.x;
    if ((b.f > 0) == (c.f > 0)) {
      c = a;
      step = older_step = b.x - a.x;
    }
  }
  return b.x;
}

// Strictly below both neighbours: a stretch where f has merely underflowed is no dip.
bool is_dip(const std::vector<Sample>& samples, size_t k, double lower, double upper) {
  const auto above = [&](size_t other) {
    return !(std::fabs(samples[other].f) <= std::fabs(samples[k].f));
  };
  return std::isfinite(samples[k].f) && (k == 0 ? samples[k].x == lower : above(k - 1)) &&
         (k + 1 == samples.size() ? samples[k].x == upper : above(k + 1));
}

}  // namespace

std::vector<double> root_candidates(const ScalarFunction& f, double start, double scale,
                                    double lower, double upper) {
  const std::vector<Sample> samples = take_samples(f, sample_places(start, scale, lower, upper));
  std::vector<size_t> crossings;
  std::vector<size_t> dips;
  for (size_t k = 0; k < samples.size(); ++k) {
    const double here = samples[k].f;
    const double next = k + 1 < samples.size() ? samples[k + 1].f : 0;
    // Beside larger terms, the samples round 0 all give the same.
    const bool is_root_at_zero = here == 0 && samples[k].x == 0;
    if (is_root_at_zero || is_dip(samples, k, lower, upper))
      (here == 0 ? crossings : dips).push_back(k);
    if ((here < 0 && next > 0) || (here > 0 && next < 0)) crossings.push_back(k);
  }
  for (std::vector<size_t>* list : {&crossings, &dips}) {
    std::ranges::sort(*list, {}, [&](size_t k) { return std::fabs(samples[k].x - start); });
    list->resize(std::min(list->size(), most_candidates));
  }
  std::vector<double> candidates;
  candidates.reserve(crossings.size() + dips.size());
  for (const size_t k : crossings) {
    candidates.push_back(samples[k].f == 0 ? samples[k].x : brent(f, samples[k], samples[k + 1]));
  }
  for (const size_t k : dips) candidates.push_back(samples[k].x);
  return candidates;
}

}  // namespace qrcuda
