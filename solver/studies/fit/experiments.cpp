#include "solver/studies/fit/experiments.hpp"

#include <algorithm>

namespace qrcuda::studies {
namespace {

parametric::Request sweep_request(const Setting& setting, const State& state,
                                  const FitProblem& problem) {
  constexpr std::int64_t usual_evaluations = 10;
  parametric::Request request{state,
                              setting.options,
                              {[&setting] { return setting.stop_reason().has_value(); }},
                              problem.parameters,
                              problem.outputs,
                              true};
  request.inputs.insert(request.inputs.end(), problem.inputs.begin(), problem.inputs.end());
  request.scenario_count = usual_evaluations * std::int64_t(problem.row_count());
  // The errors of a good fit are small differences, which need more digits than a result does.
  request.options.tolerance = std::min(request.options.tolerance, 1e-11);
  request.options.step_tolerance = std::min(request.options.step_tolerance, 1e-9);
  return request;
}

}  // namespace

Experiments::Experiments(const Setting& setting, const State& state, const FitProblem& problem)
    : problem_(problem),
      sweeper_(setting.system, setting.names, setting.solver,
               sweep_request(setting, state, problem)) {
  for (size_t place = 0; place < problem.measurements.size(); ++place) {
    const double weight = problem.weights.empty() ? 1 : problem.weights[place];
    if (std::isnan(problem.measurements[place]) || weight == 0) continue;
    cells_.push_back({place, std::sqrt(weight)});
    size_ = std::hypot(size_, std::sqrt(weight) * problem.measurements[place]);
  }
}

Prediction Experiments::predict(std::span<const double> parameters) {
  Prediction result = sweep(parameters);
  for (size_t k = 0; k < parameters.size(); ++k) difference_kinks(result, k);
  return result;
}

Prediction Experiments::sweep(std::span<const double> parameters) {
  ++evaluations;
  const size_t rows = problem_.row_count(), given = problem_.inputs.size();
  const size_t outputs = problem_.outputs.size(), width = parameters.size() + given;
  Vector inputs, slopes(rows * outputs * width);
  for (size_t row = 0; row < rows; ++row) {
    inputs.insert(inputs.end(), parameters.begin(), parameters.end());
    std::copy_n(problem_.input_values.data() + row * given, given, std::back_inserter(inputs));
  }
  Prediction result{{parameters.begin(), parameters.end()},
                    std::vector<Status>(rows),
                    Vector(rows * outputs),
                    {Vector(cells_.size(), 0), Dense(cells_.size(), parameters.size())}};
  std::vector<Route> routes(rows);
  const parametric::Scenarios all{inputs, result.statuses, result.computed, slopes, routes};
  for (size_t first = 0, chunk = sweeper_.chunk(); first < rows; first += chunk)
    sweeper_.solve(all.part(first, std::min(chunk, rows - first)));
  for (size_t i = 0; i < cells_.size(); ++i) {
    const auto [place, factor] = cells_[i];
    if (result.statuses[place / outputs] != Status::Converged) continue;
    result.errors.values[i] = factor * (result.computed[place] - problem_.measurements[place]);
    add_multiple(result.errors.slopes[i], factor, {&slopes[place * width], parameters.size()});
  }
  return result;
}

// A sweep gives no slopes at a kink, such as that of c^n in an experiment with c = 0.
void Experiments::difference_kinks(Prediction& at, size_t parameter) {
  const double value = at.parameters[parameter], step = 1e-7 * (value != 0 ? value : 1);
  std::optional<Prediction> moved;
  for (size_t i = 0; i < cells_.size(); ++i) {
    double& slope = at.errors.slopes(i, parameter);
    if (std::isfinite(slope)) continue;
    if (!moved) {
      Vector parameters = at.parameters;
      parameters[parameter] += step;
      moved = sweep(parameters);
    }
    const bool is_solved =
        moved->statuses[cells_[i].place / problem_.outputs.size()] == Status::Converged;
    slope = is_solved ? (moved->errors.values[i] - at.errors.values[i]) / step : 0;
  }
}

}  // namespace qrcuda::studies
