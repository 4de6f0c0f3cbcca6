#include "solver/verdict/verification.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "kernels/errors.hpp"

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

Verifier::Verifier(const System& system, const State& state, std::span<const double> values,
                   int threads)
    : system_(system), state_(state), threads_(threads), point_(system, values, threads) {}

Verifier::Result Verifier::check(std::span<const Index> equations, double limit) const {
  std::map<const Index*, Result> parts;  // In the order of the list.
  std::mutex mutex;
  reference::in_parts(system_, equations, threads_, [&](std::span<const Index> part) {
    Result own = check_part(part, limit);
    const std::scoped_lock lock(mutex);
    parts.emplace(part.data(), std::move(own));
  });
  Result result;
  for (const auto& [first, part] : parts) {
    result.worst = std::max(result.worst, part.worst);
    result.violations.insert(result.violations.end(), part.violations.begin(),
                             part.violations.end());
  }
  std::ranges::stable_sort(result.violations, std::greater<>(), &Violation::error);
  return result;
}

Verifier::Result Verifier::check_part(std::span<const Index> equations, double limit) const {
  Result part;
  point_.rows(equations, [&](Index equation, reference::Sized residual) {
    const Violation violation = judge(equation, residual);
    part.worst = std::max(part.worst, violation.error);
    if (violation.error > limit) part.violations.push_back(violation);
  });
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
