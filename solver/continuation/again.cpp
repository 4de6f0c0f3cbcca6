#include "solver/continuation/again.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/stop_scope.hpp"
#include "core/support/text.hpp"
#include "solver/continuation/downstream.hpp"
#include "solver/continuation/line.hpp"
#include "solver/newton/newton.hpp"
#include "solver/roots/notes.hpp"
#include "solver/roots/trivial.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::continuation {
namespace {

// Of the older ones, the least used goes. So a base case outlasts the many solves that start from
// it.
void make_room(Solutions& solutions) {
  constexpr size_t most_solutions = 4;
  if (solutions.size() < most_solutions) return;
  const auto last =
      std::min_element(solutions.rbegin(), std::prev(solutions.rend(), 2),
                       [](const Solution& a, const Solution& b) { return a.uses < b.uses; });
  solutions.erase(std::prev(last.base()));
}

// A solve at a root moves its last digits, and so may a file.
bool free_variables_stand_at(const State& state, std::span<const double> values) {
  for (size_t v = 0; v < values.size(); ++v) {
    if (state.fixed[v] == 0 && !(std::fabs(state.value[v] - values[v]) <=
                                 1e-10 * variable_scale(values[v], state.nominal[v])))
      return false;
  }
  return !values.empty();
}

// Bounds that shut the solution out are there to choose another root, and other equations make
// another model.
bool is_origin(const Solution& solution, const System& system, const State& state,
               const Options& options) {
  if (!free_variables_stand_at(state, solution.values) &&
      !free_variables_stand_at(state, solution.failure))
    return false;
  for (size_t v = 0; v < solution.values.size(); ++v) {
    if (state.fixed[v] == 0 &&
        (solution.values[v] < state.lower[v] || solution.values[v] > state.upper[v]))
      return false;
  }
  std::vector<Index> added;
  for (Index e = 0; e < system.equation_count; ++e) {
    if (state.included[e] > solution.included[e]) added.push_back(e);
  }
  if (added.empty()) return true;
  const Verifier verifier(system, state, solution.values);
  std::erase_if(added, [&](Index e) { return verifier.inequality(e) != nullptr; });
  return verifier.check(added, check_slack * options.tolerance).violations.empty();
}

// One solve from an earlier solution.
class Again {
 public:
  Again(const Solving& solving, const Solution& origin, State& state)
      : solving_(solving), options_(solving.options), origin_(origin), state_(state) {
    for (Index v = 0; v < solving.system.variable_count; ++v) {
      if (state.fixed[v] != 0 && state.value[v] != origin.values[v]) inputs_.push_back(v);
    }
  }

  Found run() && {
    Found found = find();
    found.report.iterations += spent_.iterations;
    found.report.has_followed_path = spent_.has_followed_path;
    found.report.seconds += spent_.seconds;
    found.report.seconds.total = clock_.seconds();
    for (const auto& [method, count] : spent_.factorizations)
      found.report.factorizations[method] += count;
    return found;
  }

 private:
  Found find() {
    if (inputs_.empty()) return stay();
    // No path leaves a singular root, and Newton's method would keep identical phases identical.
    if (origin_.route.is_singular)
      return search_from(origin_.route.is_trivial ? *origin_.own_start : origin_.values);
    std::shared_ptr<const Analysis> analysis = origin_.analysis.lock();
    if (analysis && analysis->fits(state_)) {
      if (std::optional<Found> found = contract()) return std::move(*found);
    } else {
      analysis = std::make_shared<const Analysis>(solving_.system, state_);
    }
    return analysis->status == Status::Converged ? follow_path(*analysis)
                                                 : search_from(origin_.values);
  }

  Found stay() {
    Found found = search_from(origin_.values);
    if (has_stayed(found.report, origin_.values, state_.value, state_))
      found.report.route.folds = 0;
    found.report.route.is_trivial |= found.report.route.has_path() && origin_.route.is_trivial;
    return found;
  }

  Found search_from(std::span<const double> start) { return search_from(start, options_); }

  Found search_from(std::span<const double> start, Options options) {
    for (size_t v = 0; v < start.size(); ++v) {
      if (state_.fixed[v] == 0) state_.value[v] = start[v];
    }
    options.time_limit = std::max(options.time_limit - clock_.seconds(), 0.0);
    return solving_.search(state_, options);
  }

  // The usual case. Newton's method has stayed on the path if it contracts from the first step,
  // no block's determinant changes its sign, and the path is nearly straight.
  std::optional<Found> contract() {
    if (origin_.route.is_trivial || options_.roots > 1 || options_.diagnose) return std::nullopt;
    Options strict = options_;
    strict.effort = 0;
    strict.must_contract = true;
    strict.explains = false;
    Found found = search_from(origin_.values, strict);
    const auto agree = [](int now, int before) { return now == 0 || now == before; };
    if (found.report.status == Status::Converged && !found.report.route.is_trivial &&
        std::ranges::equal(found.signs, origin_.signs, agree) && is_nearly_straight()) {
      found.report.route.folds = 0;
      return found;
    }
    spent_ = std::move(found.report);
    return std::nullopt;
  }

  // The equations in which an input occurs, itself or by way of intermediates.
  std::vector<Index> moved_equations() const {
    const System& system = solving_.system;
    Flags moves(system.column_count(), 0);
    for (const Index v : inputs_) moves[v] = 1;
    const auto is_moved = [&](Index row) {
      return std::ranges::any_of(system.variables_of(row), [&](Index v) { return moves[v] != 0; });
    };
    for (Index row = system.equation_count; row < system.row_count(); ++row)
      moves[system.defined_by(row)] = is_moved(row) ? 1 : 0;
    std::vector<Index> equations;
    std::ranges::copy_if(origin_.analysis.lock()->checked, std::back_inserter(equations), is_moved);
    std::erase_if(equations, [&](Index e) {
      return std::ranges::binary_search(system.inequalities, e, {}, &Inequality::equation);
    });
    return equations;
  }

  // Newton's method sees only the far end of the line, and would not notice a resonance on the way.
  // So halfway between the roots, the inputs' equations must be off by much less than they were at
  // its start.
  bool is_nearly_straight() const {
    const std::vector<Index> equations = moved_equations();
    const auto residuals_at = [&](double free_share, double fixed_share) {
      std::vector<double> values(state_.value.size());
      for (size_t v = 0; v < values.size(); ++v)
        values[v] = origin_.values[v] + (state_.fixed[v] != 0 ? fixed_share : free_share) *
                                            (state_.value[v] - origin_.values[v]);
      std::vector<reference::Sized> residuals;
      reference::SystemPoint(solving_.system, values)
          .rows(equations,
                [&](Index /*equation*/, reference::Sized own) { residuals.push_back(own); });
      return residuals;
    };
    const auto is_small = [&](reference::Sized halfway, reference::Sized start) {
      return std::fabs(halfway.value) <=
             trusted_contraction * std::fabs(start.value) + options_.step_tolerance * halfway.size;
    };
    return std::ranges::equal(residuals_at(0.5, 0.5), residuals_at(0, 1), is_small);
  }

  Found follow_path(const Analysis& analysis) {
    const Downstream downstream(solving_.system, analysis, inputs_);
    const Batch& batch = downstream.batch;
    if (batch.free_size() == 0) return stay();
    State before = state_;
    before.value = origin_.values;
    Options timed = options_;
    timed.time_limit -= clock_.seconds();
    const Workspace work(solving_.system, before, analysis.incidence, timed, solving_.monitor);
    const StopScope::Test should_stop = [&] { return work.stop_reason().has_value(); };
    const StopScope scope(&should_stop);
    const Box box = work.box_of(batch);
    Line line(batch, box, solving_.cpu, gather_point(batch, *origin_.own_start), should_stop);
    line.linear.threads = work.threads;
    const Vector root = work.point_of(batch), goal = gather_point(batch, state_.value);
    const auto inputs_of = [&](const Vector& point) {
      return std::span(point).subspan(batch.size(), inputs_.size());
    };
    const Path path =
        line.follow(root, inputs_of(goal), {.starts_trivial = origin_.route.is_trivial});
    spent_.has_followed_path = true;
    spent_.iterations += line.factorizations;
    line.linear.count_factorizations(spent_.factorizations);
    Found found = path.has_arrived() ? confirm(path, line)
                                     : search_beyond(path.farthest, batch,
                                                     describe(path.farthest, batch, inputs_of(root),
                                                              inputs_of(goal), wording_));
    note_washout(line, found.report);
    return found;
  }

  Found confirm(const Path& path, Line& line) {
    std::vector<double> arrival = origin_.values;
    scatter_point(line.linear.batch, line.point_at(path.y), arrival);
    Found found = search_from(arrival);
    Report& report = found.report;
    if (!has_stayed(report, arrival, state_.value, state_)) return found;
    report.route.folds = path.folds;
    if (path.folds > 0) {
      report.notes.push_back(fmt::format(
          "The path from the last solution went round {}, so this root is on another branch.",
          counted(path.folds, "fold")));
    }
    return found;
  }

  // A search that starts on a trivial root says nothing of it.
  void note_washout(const Line& line, Report& report) const {
    if (report.status != Status::Converged || report.route.is_trivial) return;
    if (!origin_.route.is_trivial &&
        std::ranges::equal(origin_.values, state_.value, std::not_fn(has_vanished)))
      return;
    const Batch& batch = line.linear.batch;
    std::vector<Index> gone = line.washed_out_at(point_of(batch, state_.value));
    for (Index& j : gone) j = batch.variables[j];
    report.route.is_trivial = !gone.empty();
    if (!gone.empty()) report.notes.push_back(washout_note(gone, wording_));
  }

  Found search_beyond(const Obstacle& obstacle, const Batch& batch, const std::string& place) {
    Found found = search_from(origin_.values);
    Report& report = found.report;
    const std::string reach =
        fmt::format("From the last solution, the model is solvable up to {}.", place);
    if (report.status == Status::Converged) {
      report.notes.push_back(reach + " No path leads on, so this root was found by a search.");
    } else if (depends_on_values(report.status) && report.status != Status::TimeLimit) {
      std::vector<Index> variables = inputs_;
      if (obstacle.variable >= 0) variables.push_back(batch.variables[obstacle.variable]);
      report.diagnosis.insert(
          report.diagnosis.begin() + std::min<ptrdiff_t>(std::ssize(report.diagnosis), 1),
          wording_.finding("end_of_path", reach, {}, variables));
    }
    return found;
  }

  const Solving& solving_;
  const Options& options_;
  const Solution& origin_;
  State& state_;
  const diagnosis::Wording wording_{solving_.system, solving_.names};
  std::vector<Index> inputs_;  // The fixed variables that have moved.
  Report spent_;               // Before the last search.
  Stopwatch clock_;
};

}  // namespace

bool has_stayed(const Report& report, std::span<const double> arrival, std::span<const double> root,
                const State& state) {
  // A path ends within about a thousandth of a step.
  constexpr double slack = 1e-2;
  for (size_t v = 0; v < arrival.size(); ++v) {
    if (state.fixed[v] == 0 &&
        std::fabs(root[v] - arrival[v]) > slack * variable_scale(arrival[v], state.nominal[v]))
      return false;
  }
  return report.status == Status::Converged && report.hard_block_count == 0;
}

Report solve_again(const Solving& solving, Solutions& solutions, State& state) {
  const Options& options = solving.options;
  // Whoever turns the search off, or sets so low a limit, wants Newton's method alone.
  const bool may_follow = options.effort > 0 && options.max_iterations >= stall_iterations;
  const auto origin = std::ranges::find_if(solutions, [&](const Solution& solution) {
    return may_follow && is_origin(solution, solving.system, state, options);
  });
  const bool has_origin = origin != solutions.end();
  if (has_origin) {
    solutions.splice(solutions.begin(), solutions, origin);
    ++origin->uses;
  }
  auto own_start =
      has_origin ? origin->own_start : std::make_shared<const std::vector<double>>(state.value);
  Found found = has_origin ? Again(solving, *origin, state).run() : solving.search(state, options);
  if (found.report.status == Status::Converged) {
    make_room(solutions);
    solutions.push_front({state.value, std::move(own_start), state.included, found.report.route,
                          found.analysis, std::move(found.signs)});
  } else if (has_origin) {
    origin->failure = state.value;
  }
  return std::move(found.report);
}

}  // namespace qrcuda::continuation
