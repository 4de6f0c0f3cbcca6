#pragma once

#include "solver/parametric/sweeper.hpp"
#include "solver/studies/libraries/libraries.hpp"
#include "solver/studies/problems.hpp"
#include "solver/studies/setting.hpp"

namespace qrcuda::studies {

// The experiments for some values of the parameters.
struct Prediction {
  double sum_of_squares() const { return dot(errors.values, errors.values); }

  Vector parameters;
  std::vector<Status> statuses;  // By row.
  Vector computed;               // By row and output.
  // Weighted, for each measurement that counts. Those of a row that failed are 0.
  Evaluation errors;
};

// Solves a table of experiments as one sweep, whose inputs include the parameters.
class Experiments {
 public:
  Experiments(const Setting& setting, const State& state, const FitProblem& problem);

  Prediction predict(std::span<const double> parameters);
  size_t measurement_count() const { return cells_.size(); }
  // Of the weighted measurements.
  double size() const { return size_; }
  // The sweep's, which explain its first failures.
  const std::vector<std::string>& notes() const { return sweeper_.notes(); }

  int evaluations = 0;

 private:
  struct Cell {
    size_t place;  // By row and output.
    double root_of_weight;
  };

  Prediction sweep(std::span<const double> parameters);
  void difference_kinks(Prediction& at, size_t parameter);

  const FitProblem& problem_;
  parametric::Sweeper sweeper_;
  std::vector<Cell> cells_;
  double size_ = 0;
};

}  // namespace qrcuda::studies
