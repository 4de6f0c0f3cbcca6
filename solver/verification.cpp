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
  parallel_for(parts.size(), threads_for(20 * equations.size(), threads), [&](size_t k) {
    reference::RowEvaluator evaluator;
    Result part;
    for (size_t i = k * chunk; i < std::min((k + 1) * chunk, equations.size()); ++i) {
      const Violation violation = measure(equations[i], evaluator);
      part.worst = std::max(part.worst, violation.error);
      if (violation.error > limit) part.violations.push_back(violation);
    }
    parts[k] = std::move(part);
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

const Inequality* Verifier::inequality(Index equation) const {
  const auto found =
      std::ranges::lower_bound(system_.inequalities, equation, {}, &Inequality::equation);
  return found != system_.inequalities.end() && found->equation == equation ? &*found : nullptr;
}

Violation Verifier::measure(Index equation, reference::RowEvaluator& evaluator) const {
  const auto [value, size] = point_.row(equation, evaluator);
  if (!std::isfinite(value)) return {equation, infinity, value};
  const Inequality* range = inequality(equation);
  const double excess = range == nullptr
                            ? std::fabs(value)
                            : std::max({range->lower - value, value - range->upper, 0.0});
  const double floor = size_floor(state_.equation_nominal[equation]);
  return {equation, excess / (size > floor && size < infinity ? size : floor), value};
}

}  // namespace qrcuda
