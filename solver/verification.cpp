#include "solver/verification.hpp"

#include <algorithm>

#include "kernels/errors.hpp"
#include "support/parallel.hpp"

namespace qrcuda {

std::vector<Index> included_equations(const System& system, const State& state) {
  std::vector<Index> equations;
  for (const Form& form : system.forms) {
    std::ranges::copy_if(form.rows, std::back_inserter(equations), [&](Index row) {
      return !system.is_definition(row) && state.included[row] != 0;
    });
  }
  return equations;
}

Verifier::Verifier(const System& system, const State& state, std::span<const double> values)
    : system_(system), state_(state), point_(system, values) {}

Verifier::Result Verifier::check(std::span<const Index> equations, double limit,
                                 int threads) const {
  constexpr size_t chunk = 512;
  std::vector<Result> parts((equations.size() + chunk - 1) / chunk);
  parallel_for(parts.size(), threads_for(2 * equations.size(), threads), [&](size_t k) {
    parts[k] = check_part(
        equations.subspan(k * chunk, std::min(chunk, equations.size() - k * chunk)), limit);
  });
  Result result;
  for (const Result& part : parts) {
    result.worst = std::max(result.worst, part.worst);
    result.violations.insert(result.violations.end(), part.violations.begin(),
                             part.violations.end());
  }
  std::ranges::stable_sort(result.violations, std::greater<>(), &Violation::error);
  return result;
}

Verifier::Result Verifier::check_part(std::span<const Index> equations, double limit) const {
  Result part;
  const auto add = [&](const Violation& violation) {
    part.worst = std::max(part.worst, violation.error);
    if (violation.error > limit) part.violations.push_back(violation);
  };
  reference::RowEvaluator one;
  reference::FormEvaluator several;
  std::vector<Index> instances;
  for (; !equations.empty(); equations = equations.subspan(instances.size())) {
    const Index form = system_.rows[equations[0]].form;
    instances.clear();
    for (const Index equation : equations.first(std::min(equations.size(), several.most_rows))) {
      if (system_.rows[equation].form != form) break;
      instances.push_back(system_.rows[equation].instance);
    }
    const Form& shape = system_.forms[form];
    const auto residuals = shape.callback ? std::span<const reference::Sized>{}
                                          : several.values(shape, instances, point_.columns());
    for (size_t k = 0; k < instances.size(); ++k) {
      add(shape.callback ? measure(equations[k], one) : judge(equations[k], residuals[k]));
    }
  }
  return part;
}

const Inequality* Verifier::inequality(Index equation) const {
  const auto found =
      std::ranges::lower_bound(system_.inequalities, equation, {}, &Inequality::equation);
  return found != system_.inequalities.end() && found->equation == equation ? &*found : nullptr;
}

Violation Verifier::judge(Index equation, reference::Sized residual) const {
  const auto [value, size] = residual;
  if (!std::isfinite(value)) return {equation, infinity, value};
  const Inequality* range = inequality(equation);
  const double excess = range == nullptr
                            ? std::fabs(value)
                            : std::max({range->lower - value, value - range->upper, 0.0});
  const double floor = std::min(1.0, state_.equation_nominal[equation]);
  return {equation, excess / (size > floor && size < infinity ? size : floor), value};
}

}  // namespace qrcuda
