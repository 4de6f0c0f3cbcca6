#include "solver/studies/design/reduced_space.hpp"

#include <algorithm>

#include "solver/newton/workspace.hpp"

namespace qrcuda::studies {

using continuation::scatter_point;

ReducedSpace::ReducedSpace(Program& of, std::vector<Index> chosen, std::span<const double> values)
    : program(of),
      decisions(std::move(chosen)),
      square_(program.unbounded(decisions, values)),
      analysis_(program.setting.system, square_),
      transposed_(program, decisions, true) {
  if (analysis_.status != Status::Converged) return;
  const Setting& setting = program.setting;
  const Batch& batch = downstream_.emplace(setting.system, analysis_, decisions).batch;
  if (batch.free_size() == 0) return;
  box_ = Workspace(setting.system, square_, analysis_.incidence, setting.options, setting.monitor)
             .box_of(batch);
  first_point_ = continuation::point_of(batch, values);
  line_.emplace(batch, box_, setting.solver.cpu(), first_point_,
                [this] { return has_folded_ || program.setting.stop_reason(); });
}

// What lies upstream of the decisions stays as it was, its intermediates included.
Vector ReducedSpace::point_at(std::span<const double> values) const {
  const Batch& batch = downstream_->batch;
  Vector point = first_point_;
  for (Index j = 0; j < batch.size() + batch.input_count; ++j) {
    if (!batch.system->is_intermediate(batch.variables[j])) point[j] = values[batch.variables[j]];
  }
  return point;
}

std::optional<Design> ReducedSpace::settle(Vector values) {
  if (!downstream_) return std::nullopt;
  Design design{std::move(values), Dense(decisions.size(), program.setting.system.column_count())};
  if (line_) {
    const Batch& batch = downstream_->batch;
    Vector point = point_at(design.values);
    if (!polish(point)) return std::nullopt;
    scatter_point(batch, point, design.values);
    const Vector tangents = line_->linear.tangents();
    design.sign = line_->linear.solver_of(0).determinant_sign();
    for (size_t k = 0; k < decisions.size(); ++k) {
      for (Index j = 0; j < batch.size(); ++j)
        design.tangents(k, batch.variables[j]) = tangents[k * batch.size() + j];
    }
  }
  for (size_t k = 0; k < decisions.size(); ++k) design.tangents(k, decisions[k]) = 1;
  return evaluate(design) ? std::optional(std::move(design)) : std::nullopt;
}

// To the last digits, as the search compares objectives that differ in those.
bool ReducedSpace::polish(Vector& point) {
  Linearization& linear = line_->linear;
  const Index unknowns = linear.batch.free_size();
  double last = infinity;
  for (int count = 0; count < 10; ++count) {
    if (!linear.move_to(point).defined ||
        linear.solve(0, linear.at.residual, linear.direction) != linear::Quality::Exact)
      return false;
    double size = 0;
    for (Index j = 0; j < unknowns; ++j) {
      size = worse(size, std::fabs(linear.direction[j]) / linear.scales.variable[j]);
      point[j] -= linear.direction[j];
    }
    const bool contracts = size < last / 2;
    if (size <= 1e-11 || !contracts) return size <= 1e-8;
    last = size;
  }
  return false;
}

bool ReducedSpace::evaluate(Design& design) {
  Slopes& goals = *program.goals;
  if (!goals.move_to(design.values)) return false;
  for (size_t k = 0; k < decisions.size(); ++k) {
    for (const Index row : goals.definitions) {
      double& slope = design.tangents(k, program.setting.system.defined_by(row));
      slope = 0;
      slope = -goals.matrix.row_times(row, design.tangents[k]);
    }
  }
  Vector& values = design.functions.values;
  Dense& slopes = design.functions.slopes = Dense(program.limits.size() + 1, decisions.size());
  // Returns the term's size.
  const auto add = [&](const Limit& limit) {
    const auto [v, row] = limit.term;
    for (size_t k = 0; k < decisions.size(); ++k) {
      slopes(values.size(), k) =
          limit.sign *
          (v >= 0 ? design.tangents(k, v) : goals.matrix.row_times(row, design.tangents[k]));
    }
    values.push_back(limit.sign * ((v >= 0 ? goals.point[v] : goals.residuals[row]) - limit.value));
    if (v < 0) return goals.sizes[row];
    const System& system = program.setting.system;
    return system.is_intermediate(v) ? goals.sizes[system.definition_of(v)]
                                     : std::fabs(goals.point[v]);
  };
  design.sizes.push_back(add({program.problem.objective, program.sense, 0}));
  for (const Limit& limit : program.limits)
    design.sizes.push_back(program.size_of(limit, add(limit)));
  // A size is infinite beside a step function, or the root of 0.
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(design.sizes[i] < 1e30 * (std::fabs(values[i]) + 1)))
      design.sizes[i] = std::fabs(values[i]) + 1;
  }
  return std::isfinite(linear::largest_magnitude(values) +
                       linear::largest_magnitude(slopes.values));
}

std::optional<Design> ReducedSpace::reach(const Design& from, std::span<const double> goal) {
  constexpr double short_move = 1e-3;  // Which needs no follower.
  Vector values = from.values, move(goal.begin(), goal.end());
  for (size_t k = 0; k < decisions.size(); ++k) move[k] -= values[decisions[k]];
  const Vector predicted = combination(from.tangents, move);
  double length = 0;
  for (const Index v : program.variables) {
    length = std::max(length, std::fabs(predicted[v]) / program.scale_of(v, values[v]));
    values[v] += predicted[v];
  }
  const bool follows = line_ && length > short_move;
  if (follows) {
    const Batch& batch = downstream_->batch;
    const Vector root = point_at(from.values);
    has_folded_ = false;
    const auto watch = [&](const Vector& /*point*/, bool is_fold) { has_folded_ |= is_fold; };
    continuation::Path path = line_->follow(root, goal, {.lowest = -1, .visit = watch});
    if (!path.has_arrived() || has_folded_) {
      if (has_folded_) path.farthest.kind = continuation::End::Fold;
      obstacle = {path.farthest.t,
                  describe(path.farthest, batch, std::span(root).subspan(batch.size(), goal.size()),
                           goal, {program.setting.system, program.setting.names})};
      return std::nullopt;
    }
    scatter_point(batch, line_->point_at(path.y), values);
  }
  for (size_t k = 0; k < decisions.size(); ++k) values[decisions[k]] = goal[k];
  std::optional<Design> design = settle(std::move(values));
  if (design && (follows || design->sign == from.sign)) return design;
  obstacle.reach = 1;
  return std::nullopt;
}

Vector ReducedSpace::gradient_of(const Adjoint& adjoint) const {
  const linear::Matrix& matrix = program.all->matrix;
  Vector gradient(matrix.column_count, 0);
  const auto add = [&](Term term, double factor) {
    if (factor == 0) return;
    if (term.variable >= 0) return void(gradient[term.variable] += factor);
    for (Index k = matrix.row_start[term.equation]; k < matrix.row_start[term.equation + 1]; ++k)
      gradient[matrix.columns[k]] += factor * matrix.values[k];
  };
  add(program.problem.objective, program.sense);
  for (size_t i = 0; i < program.limits.size(); ++i)
    add(program.limits[i].term, program.limits[i].sign * adjoint.prices[i]);
  for (size_t row = 0; row < adjoint.multipliers.size(); ++row)
    add({.equation = Index(row)}, adjoint.multipliers[row]);
  return gradient;
}

std::optional<ReducedSpace::Adjoint> ReducedSpace::adjoint(const Design& at,
                                                           std::span<const double> prices) {
  if (!program.all->move_to(at.values)) return std::nullopt;
  Adjoint result{.prices = {prices.begin(), prices.end()}};
  std::optional<Vector> multipliers = transposed_.multipliers(gradient_of(result));
  if (!multipliers) return std::nullopt;
  result.multipliers = std::move(*multipliers);
  result.gradient = gradient_of(result);
  return result;
}

std::optional<Vector> ReducedSpace::curvature(const Design& at, const Adjoint& adjoint,
                                              size_t decision, double step) {
  Vector values = at.values;
  add_multiple(values, step, at.tangents[decision].first(values.size()));
  if (!program.all->move_to(values)) return std::nullopt;
  Vector change = gradient_of(adjoint);
  add_multiple(change, -1, adjoint.gradient);
  return scaled(1 / step, times(at.tangents, change));
}

}  // namespace qrcuda::studies
