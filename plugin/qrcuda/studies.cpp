#include <fmt/core.h>

#include <algorithm>

#include "plugin/qrcuda/engine.hpp"
#include "solver/studies/design/optimize.hpp"
#include "solver/studies/fit/fit.hpp"

namespace qrcuda::plugin {
namespace {

SolverEngine& engine_of(qrcuda_solver& solver) {
  return static_cast<SolverEngine&>(*solver.engine);
}

// Its many small solves show no progress of their own.
studies::Setting setting_of(qrcuda_solver& solver, const Request& base) {
  studies::Setting setting{solver.system,
                           solver.names,
                           engine_of(solver).solver,
                           base.options,
                           {base.monitor.should_stop}};
  setting.options.roots = 1;
  return setting;
}

void require_all(std::span<const double> numbers, std::string_view name, bool (*test)(double),
                 std::string_view fault) {
  if (!std::ranges::all_of(numbers, test)) refuse_argument(name, fault);
}

FitProblem read_fit(const qrcuda_fit_request& theirs, const qrcuda_solver& solver,
                    const State& state) {
  const std::int64_t rows = theirs.row_count, cells = rows * theirs.output_count;
  FitProblem problem{variables_of(theirs.parameters, theirs.parameter_count, solver.system),
                     variables_of(theirs.inputs, theirs.input_count, solver.system),
                     variables_of(theirs.outputs, theirs.output_count, solver.system),
                     copy_of(theirs.input_values, rows * theirs.input_count, "`input_values`"),
                     copy_of(theirs.measurements, cells, "`measurements`"),
                     copy_of(theirs.weights, theirs.weights != nullptr ? cells : 0, "`weights`")};
  if (problem.parameters.empty() || cells == 0)
    throw InputError("a fit needs a parameter and a measurement");
  std::vector<Index> varied = problem.parameters;
  std::ranges::copy(problem.inputs, std::back_inserter(varied));
  require_inputs(varied, state, solver.names);
  for (const Index v : problem.parameters) {
    if (!(state.lower[v] < state.upper[v]) || !std::isfinite(state.value[v])) {
      throw InputError(
          fmt::format("{} needs a start, and room between its bounds", solver.names.variable(v)));
    }
  }
  require_all(
      problem.input_values, "an input", [](double x) { return std::isfinite(x); }, "is not finite");
  require_all(
      problem.measurements, "a measurement", [](double x) { return !std::isinf(x); },
      "is infinite");
  require_all(
      problem.weights, "a weight", [](double x) { return x >= 0 && x < infinity; },
      "is negative or not finite");
  return problem;
}

int32_t fit(qrcuda_solver* solver, const qrcuda_fit_request* request, const qrcuda_fit** result,
            qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || result == nullptr) refuse_argument("the solver or fit", "is null");
    *result = nullptr;
    const qrcuda_fit_request& theirs = sized(request, "the fit's request");
    const Request base(theirs.base, solver->system);
    SolverEngine& engine = engine_of(*solver);
    const Fitting& ours = engine.fitting =
        studies::fit(setting_of(*solver, base), base.state, read_fit(theirs, *solver, base.state));
    engine.fit = {sizeof engine.fit,        solver->report.emplace(ours.report).get(),
                  ours.estimates.data(),    ours.standard_errors.data(),
                  ours.correlations.data(), ours.computed.data(),
                  ours.sum_of_squares,      ours.degrees_of_freedom,
                  ours.evaluations};
    *result = &engine.fit;
  });
}

DesignProblem read_design(const qrcuda_optimize_request& theirs, const qrcuda_solver& solver,
                          const State& state) {
  const System& system = solver.system;
  DesignProblem problem{{theirs.objective_variable, theirs.objective_equation},
                        theirs.is_maximized != 0,
                        variables_of(theirs.decisions, theirs.decision_count, system)};
  auto& [variable, equation] = problem.objective;
  if ((variable < 0) == (equation < 0) || equation >= system.equation_count ||
      variable >= system.variable_count + count_of(solver.intermediates))
    refuse_argument("the objective", "must be one variable or one equation");
  if (equation >= 0 && state.included[equation] != 0)
    refuse_argument("the objective's equation", "is included");
  if (system.is_intermediate(variable))
    variable = solver.intermediates[variable - system.variable_count];
  State held = state;
  std::ranges::fill(held.fixed, 1);
  require_inputs(problem.decisions, held, solver.names);
  return problem;
}

int32_t optimize(qrcuda_solver* solver, const qrcuda_optimize_request* request,
                 const qrcuda_optimum** result, qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || result == nullptr) refuse_argument("the solver or optimum", "is null");
    *result = nullptr;
    const qrcuda_optimize_request& theirs = sized(request, "the optimisation's request");
    Request base(theirs.base, solver->system);
    SolverEngine& engine = engine_of(*solver);
    Optimum& ours = engine.optimum = studies::optimize(setting_of(*solver, base), base.state,
                                                       read_design(theirs, *solver, base.state));
    std::ranges::copy(base.state.value, theirs.base->values);
    ours.multipliers.resize(solver->system.equation_count, 0);
    engine.bindings.clear();
    for (const auto& [term, is_upper, limit, price] : ours.bindings)
      engine.bindings.push_back({term.variable, term.equation, is_upper ? 1 : 0, limit, price});
    engine.optimum_record = {sizeof engine.optimum_record,
                             solver->report.emplace(ours.report).get(),
                             ours.objective,
                             count_of(ours.decisions),
                             count_of(engine.bindings),
                             ours.evaluations,
                             ours.decisions.data(),
                             engine.bindings.data(),
                             ours.multipliers.data()};
    *result = &engine.optimum_record;
  });
}

}  // namespace

void add_studies(qrcuda_plugin& table) {
  table.fit = fit;
  table.optimize = optimize;
}

}  // namespace qrcuda::plugin
