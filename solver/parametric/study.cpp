#include "solver/parametric/study.hpp"

#include <fmt/core.h>

#include "core/support/error.hpp"
#include "solver/newton/workspace.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::parametric {
namespace {

const Analysis& require_square(const Analysis& analysis) {
  if (analysis.status == Status::Converged) return analysis;
  throw InputError(
      fmt::format("a sweep needs a square system, and this one is {}", name_of(analysis.status)));
}

}  // namespace

Study::Study(const System& of, Request asked)
    : system(of),
      request(std::move(asked)),
      analysis(system, request.state),
      downstream(system, require_square(analysis), request.inputs),
      box(Workspace(system, request.state, analysis.incidence, request.options, request.monitor)
              .box_of(downstream.batch)) {
  if (request.wants_sensitivities) kinks.emplace(downstream, request.outputs);
}

std::vector<double> Study::values_at(std::span<const double> point) const {
  std::vector<double> values = request.state.value;
  continuation::scatter_point(downstream.batch, point, values);
  return values;
}

bool Study::holds(std::span<const Index> equations, std::span<const double> point) const {
  const Verifier verifier(system, request.state, values_at(point));
  return verifier.check(equations, check_slack * request.options.tolerance).violations.empty();
}

void Study::report(std::span<const double> point, std::span<const double> tangents,
                   const Scenarios& scenario) const {
  const Batch& batch = downstream.batch;
  scenario.statuses[0] = Status::Converged;
  for (size_t k = 0; k < request.outputs.size(); ++k) {
    const Index j = downstream.place[request.outputs[k]];
    scenario.outputs[k] = j < 0 ? request.state.value[request.outputs[k]] : point[j];
    for (Index input = 0; input < batch.input_count && !scenario.sensitivities.empty(); ++input) {
      scenario.sensitivities[k * batch.input_count + input] =
          j >= 0 && j < batch.size() ? tangents[size_t(input) * batch.size() + j]
                                     : double(j == batch.size() + input);
    }
  }
  if (scenario.sensitivities.empty()) return;
  std::vector<double> values;
  for (const Index v : kinks->variables()) values.push_back(point[downstream.place[v]]);
  kinks->blank(values, scenario.sensitivities);
}

}  // namespace qrcuda::parametric
