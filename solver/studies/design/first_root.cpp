#include "solver/studies/design/first_root.hpp"

#include <algorithm>

#include "solver/studies/design/bordered.hpp"
#include "solver/studies/quadratic_program.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::studies {
namespace {

class RootFinder {
 public:
  explicit RootFinder(Program& program)
      : program_(program), setting_(program.setting), named_(program.problem.decisions) {}

  FirstRoot run() && {
    const State& state = program_.state;
    const State given = program_.holding(named_, state.value);
    // From a solution, the named decisions take their path into their ranges, whatever it crosses.
    const bool is_solution =
        Verifier(setting_.system, given, given.value)
            .check(program_.equalities, check_slack * setting_.options.tolerance)
            .violations.empty();
    root_ = {.values = state.value, .decisions = named_};
    for (const Index v : is_solution ? named_ : program_.variables)
      root_.values[v] = std::clamp(root_.values[v], state.lower[v], state.upper[v]);
    if (program_.spare_count() > 0) {
      const Vector start = root_.values;
      if (restore() && solve(false, 0)) return std::move(root_);
      root_.values = start;
    }
    if (!solve(!is_solution, setting_.options.effort) && depends_on_values(root_.report.status)) {
      const Report first = root_.report;
      if (is_solution || !solve(false, setting_.options.effort)) root_.report = first;
    }
    return std::move(root_);
  }

 private:
  bool solve(bool keeps_bounds, double effort) {
    State state = keeps_bounds ? program_.holding(root_.decisions, root_.values)
                               : program_.unbounded(root_.decisions, root_.values);
    Options options = setting_.options;
    options.effort = effort;
    options.explains = effort > 0;
    root_.report = setting_.solver.solve(state, options, setting_.monitor);
    if (root_.report.status != Status::Converged) return false;
    root_.values = state.value;
    return true;
  }

  // By the pattern alone, for want of slopes.
  void choose_by_structure() {
    const State held = program_.holding(named_, root_.values);
    root_.decisions = named_;
    std::ranges::copy(spare_variables(setting_.system, held), std::back_inserter(root_.decisions));
    Flags is_taken(setting_.system.column_count(), 0);
    for (const Index v : find_incidence(setting_.system, held).unknowns) is_taken[v] = 1;
    for (const Index v : named_) is_taken[v] = 1;
    std::ranges::copy_if(program_.variables, std::back_inserter(root_.decisions),
                         [&](Index v) { return is_taken[v] == 0; });
  }

  // Newton's method in all the variables, by the least change that keeps within the bounds. It
  // chooses the decisions on its way.
  bool restore() {
    choose_by_structure();
    if (std::ssize(root_.decisions) != std::ssize(named_) + program_.spare_count()) return false;
    for (int count = 0, jolts = 0; count < setting_.options.max_iterations; ++count) {
      if (setting_.stop_reason()) break;
      const std::optional<Vector> correction = linearize();
      if (!correction && ++jolts > 3) break;
      if (!correction) {
        jolt(jolts);
        continue;
      }
      const double before = weighted_norm();
      if (before < 1e-10) return true;
      // The bounds may leave no room, as where a floor lies just above a trace.
      if (!advance(*correction, before, true) && !advance(*correction, before, false))
        return before < 1e-6;
    }
    return false;
  }

  // The decisions that are at hand make a sparse border, and random rows serve where they fail.
  std::optional<Vector> linearize() {
    if (!program_.all->move_to(root_.values)) return std::nullopt;
    for (const std::vector<Index>& held : {root_.decisions, named_}) {
      if (!bordered_ || held != held_) bordered_.emplace(program_, held_ = held, false);
      std::optional<Vector> correction = bordered_->correction();
      if (!correction) continue;
      tangents_ = Dense(0, correction->size());
      for (size_t k = named_.size(); k < bordered_->border_size(); ++k)
        tangents_.add_row(bordered_->tangent(k));
      Vector preferences(root_.values.size(), 1);
      for (const Index v : held) preferences[v] = has_chosen_ ? 100 : 1;
      const std::vector<Index> chosen =
          choose_decisions(program_, tangents_, root_.values, preferences);
      if (chosen.empty()) continue;
      has_chosen_ = true;
      std::ranges::copy(chosen, root_.decisions.begin() + std::ssize(named_));
      return correction;
    }
    return std::nullopt;
  }

  // Off a singular point, such as the centre of a circle.
  void jolt(int count) {
    std::mt19937 random(count);
    const Vector noise = linear::noise(Index(root_.values.size()), random);
    const State& state = program_.state;
    for (const Index v : program_.variables) {
      if (std::ranges::count(named_, v) > 0) continue;
      double& value = root_.values[v];
      double move = std::pow(10, count - 4) * noise[v] * program_.scale_of(v, value);
      if (value + move < state.lower[v] || value + move > state.upper[v]) move = -move;
      value = std::clamp(value + move, state.lower[v], state.upper[v]);
    }
  }

  double weighted_norm() const {
    double sum = 0;
    for (const Index row : program_.equalities)
      sum += std::pow(bordered_->weights()[row] * program_.all->residuals[row], 2);
    return std::sqrt(sum);
  }

  bool advance(const Vector& correction, double before, bool keeps_bounds) {
    const std::vector<Index>& variables = program_.variables;
    const auto relative = [&](std::span<const double> move) {
      Vector result;
      for (const Index v : variables)
        result.push_back(move[v] / program_.scale_of(v, root_.values[v]));
      return result;
    };
    Dense basis(0, variables.size());
    for (size_t k = 0; k < tangents_.rows; ++k) extend_basis(basis, relative(tangents_[k]));
    Vector least = relative(correction);
    add_multiple(least, -1, combination(basis, times(basis, least)));
    for (double share = 1; share > 1e-4; share /= 2) {
      Vector move = scaled(share, least);
      if (keeps_bounds && !keep_bounds(basis, move)) continue;
      Vector next = root_.values;
      for (size_t j = 0; j < variables.size(); ++j)
        next[variables[j]] += move[j] * program_.scale_of(variables[j], next[variables[j]]);
      if (!program_.all->move_to(next) || !(weighted_norm() < (1 - 1e-4 * share) * before))
        continue;
      root_.values = std::move(next);
      return true;
    }
    return false;
  }

  // Adds to the move what it takes, along the basis, to stop short of each bound.
  bool keep_bounds(const Dense& basis, Vector& move) const {
    constexpr double most_of_the_way = 0.95;
    const Dense by_variable = transposed(basis);
    Dense rows(0, basis.rows);
    Vector room;
    for (size_t j = 0; j < move.size(); ++j) {
      const Index v = program_.variables[j];
      const double value = root_.values[v], scale = program_.scale_of(v, value);
      for (const double sign : {-1, 1}) {
        const double gap =
            sign * ((sign < 0 ? program_.state.lower[v] : program_.state.upper[v]) - value) / scale;
        if (gap == infinity || norm(by_variable[j]) < 1e-10) continue;
        rows.add_row(scaled(sign, by_variable[j]));
        room.push_back(most_of_the_way * std::max(gap, 0.0) - sign * move[j] + 1e-12);
      }
    }
    const std::optional<Projection> least = project(Vector(basis.rows, 0), rows, room);
    if (least) add_multiple(move, 1, combination(basis, least->point));
    return least.has_value();
  }

  Program& program_;
  const Setting& setting_;
  const std::vector<Index>& named_;
  FirstRoot root_;
  std::vector<Index> held_;  // By the border.
  std::optional<Bordered> bordered_;
  Dense tangents_;
  bool has_chosen_ = false;
};

}  // namespace

FirstRoot find_first_root(Program& program) { return RootFinder(program).run(); }

}  // namespace qrcuda::studies
