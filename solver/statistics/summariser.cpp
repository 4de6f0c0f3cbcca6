#include "solver/statistics/summariser.hpp"

#include <algorithm>
#include <cmath>

namespace qrcuda::statistics {
namespace {

std::vector<double> edges_of(std::span<const double> pilot, size_t input, size_t width,
                             size_t bins) {
  std::vector<double> values, edges;
  for (size_t k = input; k < pilot.size(); k += width) values.push_back(pilot[k]);
  std::ranges::sort(values);
  for (size_t k = 1; k < bins && !values.empty(); ++k) {
    const double edge = values[k * values.size() / bins];
    if (edges.empty() || edge > edges.back()) edges.push_back(edge);
  }
  return edges;
}

// As std::upper_bound, but with no branch, which random values would mostly miss.
size_t bin_of(std::span<const double> edges, double value) {
  size_t low = 0;
  for (size_t count = edges.size() + 1; count > 1; count -= count / 2)
    low += size_t(edges[low + count / 2 - 1] <= value) * (count / 2);
  return low;
}

}  // namespace

Summariser::Summariser(size_t inputs, size_t outputs, std::int64_t scenario_count,
                       std::span<const double> pilot)
    : outputs_(outputs) {
  constexpr double most_bins = 256, most_sums = 1e7;
  const auto bins = size_t(std::clamp(
      std::min(std::sqrt(double(scenario_count)), most_sums / double(inputs * outputs + 1)), 2.0,
      most_bins));
  for (size_t k = 0; k < inputs; ++k) {
    Input& input = inputs_.emplace_back(Input{edges_of(pilot, k, inputs, bins)});
    input.counts.resize(input.edges.size() + 1);
    input.sums.resize(input.counts.size() * outputs);
    input.products.resize(outputs);
  }
}

void Summariser::add(std::span<const double> inputs, Status status, const Route& route,
                     std::span<const double> outputs) {
  ++scenarios;
  if (status != Status::Converged) return void(++failed);
  if (route.folds > 0) ++folded;
  const bool is_first = solved() == 1;
  for (size_t j = 0; j < outputs_.size(); ++j) {
    Output& output = outputs_[j];
    if (is_first) output.first = outputs[j];
    output.distance = outputs[j] - output.first;
    double power = 1;
    for (double& sum : output.powers) sum += power *= output.distance;
    output.sketch.add(outputs[j]);
  }
  for (size_t k = 0; k < inputs_.size(); ++k) {
    Input& input = inputs_[k];
    if (is_first) input.first = inputs[k];
    const double distance = inputs[k] - input.first;
    const size_t bin = bin_of(input.edges, inputs[k]);
    input.sum += distance;
    input.squares += distance * distance;
    ++input.counts[bin];
    for (size_t j = 0; j < outputs_.size(); ++j) {
      input.sums[bin * outputs_.size() + j] += outputs_[j].distance;
      input.products[j] += distance * outputs_[j].distance;
    }
  }
}

Statistics Summariser::statistics(size_t output) const {
  const double n = solved();
  const auto [first, second, third, fourth] = outputs_[output].powers;
  const double shift = first / n, squares = std::max(second - first * shift, 0.0);
  const double cubes = third - 3 * shift * second + 2 * shift * shift * first;
  const double fourths =
      fourth - 4 * shift * third + 6 * shift * shift * second - 3 * std::pow(shift, 3) * first;
  const double sd = n > 1 ? std::sqrt(squares / (n - 1)) : not_a_number;
  Statistics result{{outputs_[output].first + shift, sd / std::sqrt(n)},
                    sd,
                    cubes / n / std::pow(squares / n, 1.5),
                    fourths * n / (squares * squares) - 3};
  for (const Input& input : inputs_) {
    result.influences.push_back(influence(input, output, squares));
    result.correlations.push_back(
        (input.products[output] - input.sum * shift) /
        (std::sqrt(input.squares - input.sum * input.sum / n) * std::sqrt(squares)));
  }
  return result;
}

// Sobol's first-order index, as the variance between the input's bins less what chance would give.
double Summariser::influence(const Input& input, size_t output, double squares) const {
  const double n = solved(), mean = outputs_[output].powers[0] / n;
  double between = 0, bins = 0;
  for (size_t bin = 0; bin < input.counts.size(); ++bin) {
    const double count = input.counts[bin];
    if (count == 0) continue;
    between += count * std::pow(input.sums[bin * outputs_.size() + output] / count - mean, 2);
    ++bins;
  }
  if (!(squares > 0 && n > bins)) return not_a_number;
  return std::clamp(1 - (squares - between) / (n - bins) / (squares / (n - 1)), 0.0, 1.0);
}

// The error is a quarter of the range that two standard errors of its rank span.
Estimate Summariser::percentile(size_t output, double percent) {
  const Sketch& own = sketch(output);
  const double share = percent / 100, reach = 2 * std::sqrt(share * (1 - share) / solved());
  if (solved() < 2) return {solved() > 0 ? own.quantile(share) : not_a_number};
  return {own.quantile(share), (own.quantile(share + reach) - own.quantile(share - reach)) / 4};
}

const Sketch& Summariser::sketch(size_t output) {
  outputs_[output].sketch.merge();
  return outputs_[output].sketch;
}

}  // namespace qrcuda::statistics
