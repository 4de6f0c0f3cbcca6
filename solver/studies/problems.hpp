#pragma once

#include "solver/report.hpp"

// What hosts ask of a fit and an optimisation, and what they get. qrcuda.h describes the members.
namespace qrcuda {

struct FitProblem {
  size_t row_count() const { return measurements.size() / outputs.size(); }

  std::vector<Index> parameters, inputs, outputs;
  std::vector<double> input_values, measurements;
  std::vector<double> weights;  // Empty for all 1.
};

struct Fitting {
  Report report;
  std::vector<double> estimates, standard_errors, correlations, computed;
  double sum_of_squares = not_a_number;
  int degrees_of_freedom = 0, evaluations = 0;
};

// A variable or intermediate, or else the residual of an equation.
struct Term {
  Index variable = -1, equation = -1;
};

struct DesignProblem {
  Term objective;
  bool is_maximized = false;
  std::vector<Index> decisions;
};

struct Binding {
  Term term;
  bool is_upper = false;
  double limit = 0, price = 0;
};

struct Optimum {
  Report report;
  double objective = not_a_number;
  std::vector<Index> decisions;
  std::vector<Binding> bindings;
  std::vector<double> multipliers;
  int evaluations = 0;
};

}  // namespace qrcuda
