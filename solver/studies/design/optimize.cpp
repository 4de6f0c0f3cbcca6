#include "solver/studies/design/optimize.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/system/point.hpp"
#include "solver/studies/design/search.hpp"

namespace qrcuda::studies {
namespace {

class Optimisation {
 public:
  Optimisation(const Setting& setting, State& state, const DesignProblem& problem)
      : setting_(setting), state_(state), program_(setting, state, problem) {}

  Optimum run() && {
    if (is_posed()) {
      const FirstRoot root = find_first_root(program_);
      result_.report = root.report;
      result_.decisions = root.decisions;
      if (root.report.status != Status::Converged) {
        explain("no_start", "No solution of the equations was found to start from.");
      } else if (root.decisions.empty()) {
        take_only_design(root.values);
      } else {
        conclude(search(program_, root));
      }
    }
    result_.report.seconds.total = setting_.clock.seconds();
    return std::move(result_);
  }

 private:
  void explain(const std::string& kind, const std::string& message,
               std::span<const Index> rows = {}, std::span<const Index> variables = {}) {
    std::vector<Finding>& diagnosis = result_.report.diagnosis;
    diagnosis.insert(diagnosis.begin(), wording_.finding(kind, message, rows, variables));
  }

  void fail(Status status, const std::string& kind, const std::string& message,
            std::span<const Index> rows = {}, std::span<const Index> variables = {}) {
    result_.report.status = status;
    explain(kind, message, rows, variables);
  }

  bool is_posed() {
    std::vector<Index> crossed = program_.variables;
    std::erase_if(crossed, [&](Index v) { return state_.lower[v] <= state_.upper[v]; });
    const auto count = std::ssize(program_.problem.decisions) + program_.spare_count();
    if (!crossed.empty()) {
      fail(Status::Infeasible, "crossed_bounds",
           fmt::format("No value lies within the bounds of {}.", wording_.variable_list(crossed)),
           {}, crossed);
    } else if (count > most_decisions) {
      fail(Status::Unsupported, "large_optimisation",
           fmt::format("The model has {} degrees of freedom, and qrcuda optimises at most {}. Fix "
                       "some variables, or use a large-scale optimiser such as IPOPT.",
                       count, most_decisions));
    }
    return result_.report.diagnosis.empty();
  }

  void take_only_design(const Vector& values) {
    state_.value = values;
    State all = program_.state;
    all.value = values;
    confirm(all);
    result_.report.notes.emplace_back(
        "The model has no degrees of freedom, so its solution is the only design.");
  }

  // The search has solved the equations by its own lights, so the solver gives its verdict.
  bool confirm(State& at) {
    const Vector found = at.value;
    Options options = setting_.options;
    options.effort = 0;
    options.time_limit = infinity;
    Report report = setting_.solver.solve(at, options);
    if (report.status == Status::Converged &&
        (report.route.is_singular || !continuation::has_stayed(report, found, at.value, at))) {
      report.status = Status::SingularJacobian;
      report.diagnosis = {{"singular_design",
                           "The equations are singular at the last design, so a better one may lie "
                           "beside it."}};
    }
    std::ranges::copy(result_.report.notes, std::back_inserter(report.notes));
    result_.report = std::move(report);
    const reference::SystemPoint point(setting_.system, state_.value);
    const auto [variable, equation] = program_.problem.objective;
    reference::RowEvaluator evaluator;
    result_.objective = variable >= 0 ? point[variable] : point.row(equation, evaluator).value;
    if (result_.report.status == Status::Converged && !std::isfinite(result_.objective))
      fail(Status::EvaluationError, "undefined_objective", "The objective is undefined there.");
    return result_.report.status == Status::Converged;
  }

  void conclude(const SearchResult& found) {
    result_.decisions = found.decisions;
    result_.evaluations = found.evaluations;
    if (!found.design) {
      return fail(Status::SingularJacobian, "singular_start",
                  "At the start the equations are singular, or a slope of the objective or of a "
                  "constraint is undefined. Start elsewhere.");
    }
    const Design& design = *found.design;
    state_.value = design.values;
    result_.objective = program_.sense * design.objective();
    if (found.end != SearchResult::End::Optimal) return explain_failure(found);
    State at = program_.unbounded(found.decisions, design.values);
    at.included = state_.included;
    for (const Index v : program_.variables)  // They are within the tolerance of that.
      state_.value[v] = std::clamp(state_.value[v], state_.lower[v], state_.upper[v]);
    if (confirm(at)) add_prices(found);
    if (found.is_flat) result_.report.notes.emplace_back("Other designs nearby are as good.");
    result_.report.iterations = found.rounds;
  }

  void add_prices(const SearchResult& found) {
    const Design& design = *found.design;
    result_.multipliers = scaled(-program_.sense, found.multipliers);
    result_.multipliers.resize(setting_.system.equation_count);
    for (size_t i = 0; i < program_.limits.size(); ++i) {
      const auto [term, sign, value] = program_.limits[i];
      if (!(found.prices[i] > 0) || design.excess(i) < -1e-6 * design.sizes[i + 1]) continue;
      const double price = -program_.sense * sign * found.prices[i];
      result_.bindings.push_back({term, sign > 0, value, price});
      if (term.equation >= 0) result_.multipliers[term.equation] += price;
    }
  }

  void explain_failure(const SearchResult& found) {
    using End = SearchResult::End;
    std::vector<Index> rows, variables;
    std::vector<std::string> names;
    for (size_t i = 0; i < program_.limits.size(); ++i) {
      if (!found.design->violates(i)) continue;
      const auto [term, sign, value] = program_.limits[i];
      term.variable >= 0 ? variables.push_back(term.variable) : rows.push_back(term.equation);
      names.push_back(term.variable < 0 ? wording_.equation(term.equation)
                                        : fmt::format("{} {} {}", wording_.variable(term.variable),
                                                      sign > 0 ? "<=" : ">=",
                                                      wording_.quantity(term.variable, value)));
    }
    result_.report.iterations = found.rounds;
    const std::string edge =
        found.obstacle.empty() ? "" : fmt::format(" The way on ends at {}.", found.obstacle);
    if (const std::optional<Status> reason = setting_.stop_reason()) {
      fail(*reason, "cut_short", "The search was cut short.");
    } else if (!names.empty()) {
      fail(Status::Infeasible, "infeasible_design",
           fmt::format("No design was found that meets {}.{}",
                       diagnosis::listed(names, names.size()), edge),
           rows, variables);
    } else if (found.end == End::Unbounded) {
      fail(Status::Stalled, "unbounded",
           "The objective goes on improving as variables grow without limit. Give the decisions "
           "ranges.");
    } else {
      fail(found.end == End::CutShort ? Status::IterationLimit : Status::Stalled, "no_optimum",
           "The last design is feasible, but does not meet the conditions for an optimum." +
               (edge.empty() ? " The model may have a kink or a jump there." : edge));
    }
  }

  const Setting& setting_;
  State& state_;
  Program program_;
  const diagnosis::Wording wording_{setting_.system, setting_.names};
  Optimum result_;
};

}  // namespace

Optimum optimize(const Setting& setting, State& state, const DesignProblem& problem) {
  return Optimisation(setting, state, problem).run();
}

}  // namespace qrcuda::studies
