#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "solver/report.hpp"
#include "solver/statistics/sketch.hpp"

namespace qrcuda::statistics {

// A number, and its standard error as one from a random sample.
struct Estimate {
  double value = not_a_number, error = not_a_number;
};

// Of one output, over the scenarios that were solved.
struct Statistics {
  Estimate mean;
  double sd = not_a_number, skewness = not_a_number;
  double kurtosis = not_a_number;  // Beyond that of a normal distribution.
  // By input: the share of the variance that it explains alone, and Pearson's coefficient.
  std::vector<double> influences, correlations;
};

// Summarises any number of scenarios in bounded memory.
class Summariser {
 public:
  // `pilot` has the inputs of some typical scenarios, one after another.
  Summariser(size_t inputs, size_t outputs, std::int64_t scenarios, std::span<const double> pilot);

  void add(std::span<const double> inputs, Status status, const Route& route,
           std::span<const double> outputs);

  Statistics statistics(size_t output) const;
  Estimate percentile(size_t output, double percent);
  const Sketch& sketch(size_t output);

  std::int64_t scenarios = 0, failed = 0, folded = 0;

 private:
  // Sums are of the distances from the first value, so that they do not cancel.
  struct Input {
    std::vector<double> edges;     // Between its bins, which hold equal shares of the pilot.
    std::vector<double> counts;    // By bin.
    std::vector<double> sums;      // By bin and output.
    std::vector<double> products;  // By output.
    double first = 0, sum = 0, squares = 0;
  };
  struct Output {
    double first = 0, distance = 0;  // The latter of the scenario at hand.
    std::array<double, 4> powers{};
    Sketch sketch;
  };

  double solved() const { return double(scenarios - failed); }
  double influence(const Input& input, size_t output, double squares) const;

  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace qrcuda::statistics
