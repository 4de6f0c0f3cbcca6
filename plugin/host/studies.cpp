#include <fmt/core.h>

#include "plugin/boundary.hpp"
#include "plugin/host/solver.hpp"
#include "plugin/report_record.hpp"

namespace qrcuda::plugin {

Fitting Solver::fit(State state, const Controls& controls, const FitProblem& problem) {
  if (!has_member(table(), &qrcuda_plugin::fit) || table().fit == nullptr)
    throw InputError(fmt::format("{} cannot fit", plugin_.name()));
  const RequestRecord base(state, controls);
  const std::int64_t count = count_of(problem.parameters);
  const qrcuda_fit_request request{sizeof request,
                                   base.get(),
                                   count_of(problem.parameters),
                                   count_of(problem.inputs),
                                   count_of(problem.outputs),
                                   problem.outputs.empty() ? 0 : int32_t(problem.row_count()),
                                   problem.parameters.data(),
                                   problem.inputs.data(),
                                   problem.outputs.data(),
                                   problem.input_values.data(),
                                   problem.measurements.data(),
                                   problem.weights.empty() ? nullptr : problem.weights.data()};
  const qrcuda_fit* result = nullptr;
  checked([&](auto* why) { return table().fit(handle_, &request, &result, why); });
  const qrcuda_fit& theirs = sized(result, "the fit");
  return {read_report(theirs.report, names_, count_of(state.value)),
          copy_of(theirs.estimates, count, "`estimates`"),
          copy_of(theirs.standard_errors, count, "`standard_errors`"),
          copy_of(theirs.correlations, count * count, "`correlations`"),
          copy_of(theirs.computed, std::ssize(problem.measurements), "`computed`"),
          theirs.sum_of_squares,
          theirs.degrees_of_freedom,
          theirs.evaluations};
}

Optimum Solver::optimize(State& state, const Controls& controls, const DesignProblem& problem) {
  if (!has_member(table(), &qrcuda_plugin::optimize) || table().optimize == nullptr)
    throw InputError(fmt::format("{} cannot optimise", plugin_.name()));
  const RequestRecord base(state, controls);
  const qrcuda_optimize_request request{sizeof request,
                                        base.get(),
                                        problem.objective.variable,
                                        problem.objective.equation,
                                        problem.is_maximized ? 1 : 0,
                                        count_of(problem.decisions),
                                        problem.decisions.data()};
  const qrcuda_optimum* result = nullptr;
  checked([&](auto* why) { return table().optimize(handle_, &request, &result, why); });
  const qrcuda_optimum& theirs = sized(result, "the optimum");
  Optimum optimum{read_report(theirs.report, names_, count_of(state.value)),
                  theirs.objective,
                  copy_of(theirs.decisions, theirs.decision_count, "`decisions`"),
                  {},
                  copy_of(theirs.multipliers, count_of(state.included), "`multipliers`"),
                  theirs.evaluations};
  for (const qrcuda_binding& one : array_of(theirs.bindings, theirs.binding_count, "`bindings`"))
    optimum.bindings.push_back(
        {{one.variable, one.equation}, one.is_upper != 0, one.limit, one.price});
  return optimum;
}

}  // namespace qrcuda::plugin
