#include "solver/studies/design/program.hpp"

#include <algorithm>

namespace qrcuda::studies {

Program::Program(const Setting& of, State start, const DesignProblem& asked)
    : setting(of), problem(asked), state(std::move(start)), sense(asked.is_maximized ? -1 : 1) {
  const System& system = setting.system;
  for (const Index v : problem.decisions) state.fixed[v] = 0;
  for (Index v = 0; v < system.variable_count; ++v) {
    double& nominal = state.nominal[v];
    nominal = std::isnormal(nominal) ? std::fabs(nominal) : 1;
    if (state.fixed[v] == 0 && !std::isfinite(state.value[v])) state.value[v] = nominal;
  }
  for (const Index row : find_incidence(system, holding(problem.decisions, state.value)).rows) {
    if (!system.is_definition(row)) equalities.push_back(row);
  }
  std::vector<Index> rows;
  for (const Inequality& inequality : system.inequalities) {
    if (state.included[inequality.equation] == 0) continue;
    rows.push_back(inequality.equation);
    add_limits({.equation = inequality.equation}, inequality.lower, inequality.upper);
  }
  const auto [variable, equation] = problem.objective;
  if (equation >= 0) rows.push_back(equation);
  if (system.is_intermediate(variable)) rows.push_back(system.definition_of(variable));
  std::vector<Index> with_equalities = rows;
  std::ranges::copy(equalities, std::back_inserter(with_equalities));
  Flags is_used(system.column_count(), 0);
  for (const Index v : part_behind(system, with_equalities).variables) is_used[v] = 1;
  for (const Index v : problem.decisions) is_used[v] = 1;
  if (variable >= 0) is_used[variable] = 1;
  for (Index v = 0; v < system.variable_count; ++v) {
    if (is_used[v] == 0 || state.fixed[v] != 0) continue;
    variables.push_back(v);
    add_limits({.variable = v}, state.lower[v], state.upper[v]);
  }
  if (variables.empty()) return;
  goals.emplace(system, rows, variables, setting.solver.cpu());
  all.emplace(system, with_equalities, variables, setting.solver.cpu());
}

void Program::add_limits(Term term, double lower, double upper) {
  if (lower > -infinity) limits.push_back({term, -1, lower});
  if (upper < infinity) limits.push_back({term, 1, upper});
}

Index Program::spare_count() const {
  return Index(std::ssize(variables) - std::ssize(equalities) - std::ssize(problem.decisions));
}

State Program::holding(std::span<const Index> decisions, std::span<const double> values) const {
  State held = state;
  std::copy_n(values.begin(), held.value.size(), held.value.begin());
  for (const Index v : decisions) held.fixed[v] = 1;
  for (const Inequality& inequality : setting.system.inequalities)
    held.included[inequality.equation] = 0;
  return held;
}

State Program::unbounded(std::span<const Index> decisions, std::span<const double> values) const {
  State held = holding(decisions, values);
  std::ranges::fill(held.lower, -infinity);
  std::ranges::fill(held.upper, infinity);
  return held;
}

double Program::scale_of(Index variable, double value) const {
  return variable_scale(value,
                        setting.system.is_intermediate(variable) ? 1 : state.nominal[variable]);
}

// A bound that is tiny beside the nominal stands for 0.
double Program::size_of(const Limit& limit, double size) const {
  const double bound = std::fabs(limit.value);
  const double nominal = limit.term.variable >= 0
                             ? state.nominal[limit.term.variable]
                             : std::min(1.0, state.equation_nominal[limit.term.equation]);
  if (limit.term.equation >= 0) return size > 0 ? std::max(size, 1e-4 * nominal) : nominal;
  return std::max(size, bound > feasibility_tolerance * nominal ? bound : nominal);
}

}  // namespace qrcuda::studies
