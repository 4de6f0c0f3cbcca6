#include "solver/studies/design/local_model.hpp"

#include <algorithm>

#include "solver/studies/quadratic_program.hpp"

namespace qrcuda::studies {
namespace {

// Of a limit's size. A smaller slope is rounding, as of a flow that is 0 whatever is decided, and
// must not pass for a reason to stop.
constexpr double least_slope = 1e-11;
constexpr double long_step = 0.1;

Dense complement_of(Dense basis) {
  const size_t given = basis.rows;
  const Dense axes = identity(basis.columns);
  for (const double least_rest : {0.5, 0.0}) {
    for (size_t k = 0; k < axes.rows && basis.rows < axes.rows; ++k) {
      if (norm(times(basis, axes[k])) < 1 - std::max(least_rest, 0.1 / double(axes.rows)))
        extend_basis(basis, axes[k]);
    }
  }
  Dense rest(0, basis.columns);
  for (size_t k = given; k < basis.rows; ++k) rest.add_row(basis[k]);
  return rest;
}

}  // namespace

LocalModel::LocalModel(ReducedSpace& space, const Design& at, double radius)
    : space_(space), at_(at), radius_(radius), size_(space.decisions.size()) {
  choose_scales();
  gradient_ = scaled_slopes(at, 0);
  add_limits();
  margins_.resize(limits_.size(), 0);
  // A short step down the gradient shows which limits bind, and at about what price.
  conjugates_ = identity(size_);
  const double stiffness = std::max(10 * objective_slope() / std::min(radius, 1.0), 1e-200);
  conjugates_.values = scaled(1 / std::sqrt(stiffness), conjugates_.values);
  Vector room = room_;
  for (double& own : room) own = std::max(own, 0.0);
  step_ = solve(room);
  estimate_hessian(step_.prices);
  for (int pass = 0; pass < 2; ++pass) {
    make_convex(step_);
    step_ = solve(room_);
  }
  if (step_.length > long_step) stop_short();
}

// Far from the optimum the model is rough, and a bound is often where a unit vanishes or the
// equations turn singular. So a long step goes only half of the way to each limit.
void LocalModel::stop_short() {
  for (size_t i = 0; i < limits_.size(); ++i) {
    if (room_[i] > 0) margins_[i] = room_[i] / 2;
  }
  step_ = solve(room_);
  step_.is_cut = true;
}

// A decision's scale is its own size. Near 0, it is its start's or its nominal, or less if that
// would move another variable by more than its own scale.
void LocalModel::choose_scales() {
  const Program& program = space_.program;
  const State& state = program.state;
  for (size_t k = 0; k < size_; ++k) {
    const Index own = space_.decisions[k];
    double rate = 0;
    for (const Index v : program.variables)
      rate = std::max(rate, std::fabs(at_.tangents(k, v)) / program.scale_of(v, at_.values[v]));
    const double start = std::fabs(state.value[own]), nominal = state.nominal[own];
    const double typical = start > 0 ? std::max(start, 1e-8 * nominal) : nominal;
    double scale = std::max(std::fabs(at_.values[own]), std::min(typical, 1 / rate));
    if (state.upper[own] > state.lower[own])
      scale = std::min(scale, state.upper[own] - state.lower[own]);
    scales_.push_back(scale);
    const double step = std::max(std::clamp(1e-6 / rate, 1e-9 * scale, 1e-6 * scale),
                                 1e-11 * std::fabs(at_.values[own]));
    differences_.push_back(at_.values[own] + step > state.upper[own] ? -step : step);
  }
}

Vector LocalModel::scaled_slopes(const Design& design, size_t function) const {
  Vector slopes(size_);
  for (size_t k = 0; k < size_; ++k) slopes[k] = design.functions.slopes(function, k) * scales_[k];
  return slopes;
}

void LocalModel::add_limits() {
  rows_ = Dense(0, size_);
  const double reach = 4 * radius_ * std::sqrt(double(size_));
  for (size_t i = 0; i < space_.program.limits.size(); ++i) {
    const Vector slopes = scaled_slopes(at_, i + 1);
    const bool is_own =
        std::ranges::count(space_.decisions, space_.program.limits[i].term.variable) > 0;
    if (!is_own && norm(slopes) <= least_slope * at_.sizes[i + 1]) continue;
    if (-at_.excess(i) > reach * norm(slopes)) continue;
    limits_.push_back(i);
    rows_.add_row(slopes);
    room_.push_back(-at_.excess(i));
  }
  const Dense axes = identity(size_);
  for (size_t k = 0; k < size_; ++k) {
    for (const double sign : {-1, 1}) {
      rows_.add_row(scaled(sign, axes[k]));
      room_.push_back(radius_);
    }
  }
}

// A column that is undefined on both sides stays 0, which makes its moves doubtful.
void LocalModel::estimate_hessian(std::span<const double> prices) {
  hessian_ = Dense(size_, size_);
  const std::optional<ReducedSpace::Adjoint> adjoint = space_.adjoint(at_, prices);
  for (size_t k = 0; k < size_ && adjoint; ++k) {
    std::optional<Vector> column = space_.curvature(at_, *adjoint, k, differences_[k]);
    if (!column) column = space_.curvature(at_, *adjoint, k, -differences_[k]);
    for (size_t j = 0; j < size_ && column && std::isfinite(norm(*column)); ++j) {
      const double half = (*column)[j] * scales_[j] * scales_[k] / 2;
      hessian_(j, k) += half;
      hessian_(k, j) += half;
    }
  }
}

// Orthonormal.
Dense LocalModel::binding_rows(const Step& step) const {
  Dense basis(0, size_);
  for (size_t i = 0; i < limits_.size(); ++i) {
    const double force = step.prices[limits_[i]] * norm(rows_[i]);
    if (force > 1e-8 * objective_slope() + 1e-13 * at_.sizes[0] && basis.rows < size_)
      extend_basis(basis, rows_[i]);
  }
  return basis;
}

// The Hessian's principal directions among these moves.
Decomposition LocalModel::curvatures_in(const Dense& basis) const {
  auto [values, vectors] =
      libraries().eigenvalues(times_transposed(times_transposed(basis, hessian_), basis));
  return {std::move(values), times_transposed(vectors, transposed(basis))};
}

// Only along the binding limits need the Hessian be convex at an optimum. So it is kept as it is
// there, for Newton's rate of convergence, and mended across them.
void LocalModel::make_convex(const Step& guide) {
  Dense across = binding_rows(guide);
  const Dense along = complement_of(across);
  conjugates_ = Dense(0, size_);
  const double noise = 1e-8 * objective_slope() + 1e-14 * at_.sizes[0] + 1e-200;
  // Returns whether the curvature is its own.
  const auto add = [&](double curvature, std::span<const double> direction) {
    const double least = 1e-4 * std::fabs(dot(gradient_, direction)) * norm(direction) / radius_ +
                         noise * dot(direction, direction) / std::max(radius_, 1.0);
    conjugates_.add_row(scaled(1 / std::sqrt(std::max(std::fabs(curvature), least)), direction));
    return curvature >= least;
  };
  const auto [curvatures, directions] = curvatures_in(along);
  for (size_t k = 0; k < curvatures.size(); ++k) {
    if (!add(curvatures[k], directions[k])) continue;
    const Vector pull = times(hessian_, conjugates_[k]);
    for (size_t j = 0; j < across.rows; ++j)
      add_multiple(across[j], -dot(across[j], pull), conjugates_[k]);
  }
  const Decomposition others = curvatures_in(across);
  for (size_t k = 0; k < others.values.size(); ++k) add(others.values[k], others.vectors[k]);
}

LocalModel::Step LocalModel::solve(Vector room) const {
  add_multiple(room, -1, margins_);
  const Dense rows = times_transposed(rows_, conjugates_);
  const Vector target = scaled(-1, times(conjugates_, gradient_));
  Step step{Vector(size_, 0), Vector(space_.program.limits.size(), 0)};
  std::optional<Projection> found = project(target, rows, room);
  for (int count = 0; !found && count <= 12; ++count) {
    for (size_t i = 0; i < limits_.size(); ++i) {
      if (room[i] >= 0) continue;
      step.is_partial = step.is_partial || at_.violates(limits_[i]);
      room[i] = count < 12 && at_.violates(limits_[i]) ? room[i] * (count > 0 ? 0.5 : 1) : 0;
    }
    found = project(target, rows, room);
  }
  if (!found) {
    step.is_partial = true;
    return step;
  }
  step.move = move_of(found->point);
  // Where the model is nearly flat, those coordinates have lost digits that the limits need.
  if (auto mended = project(step.move, rows_, room)) step.move = std::move(mended->point);
  step.length = linear::largest_magnitude(step.move);
  step.gain = -dot(gradient_, step.move) - dot(found->point, found->point) / 2;
  step.is_cut = step.length > 0.999 * radius_;
  for (size_t i = 0; i < limits_.size(); ++i) step.prices[limits_[i]] = found->multipliers[i];
  return step;
}

Vector LocalModel::corrected(std::span<const double> move, const Design& trial) const {
  Vector room = room_;
  for (size_t i = 0; i < limits_.size(); ++i)
    room[i] = dot(rows_[i], move) - trial.excess(limits_[i]);
  return solve(std::move(room)).move;
}

// A decision that is meant to be on its bound is put there exactly.
Vector LocalModel::decisions_after(std::span<const double> move) const {
  const State& state = space_.program.state;
  Vector values;
  for (size_t k = 0; k < size_; ++k) {
    const Index v = space_.decisions[k];
    const double value = at_.values[v] + move[k] * scales_[k], rounding = 1e-10 * scales_[k];
    values.push_back(value < state.lower[v] + rounding   ? state.lower[v]
                     : value > state.upper[v] - rounding ? state.upper[v]
                                                         : value);
  }
  return values;
}

double LocalModel::relief(const Step& step, std::span<const double> weights) const {
  double sum = 0;
  for (size_t i = 0; i < limits_.size(); ++i) {
    sum += weights[limits_[i]] *
           (std::max(-room_[i], 0.0) - std::max(dot(rows_[i], step.move) - room_[i], 0.0));
  }
  return sum;
}

Vector LocalModel::penalties() const {
  const double force = std::max({objective_slope(), std::fabs(step_.gain), 1e-12 * at_.sizes[0]});
  Vector weights;
  for (size_t i = 0; i < step_.prices.size(); ++i) {
    const double slope = std::max(norm(scaled_slopes(at_, i + 1)), 1e-3 * at_.sizes[i + 1]);
    weights.push_back(std::max(2 * step_.prices[i], force / slope));
  }
  return weights;
}

double LocalModel::lagrangian_slope() const {
  const std::optional<ReducedSpace::Adjoint> adjoint = space_.adjoint(at_, step_.prices);
  if (!adjoint) return infinity;
  Vector slopes;
  for (size_t k = 0; k < size_; ++k)
    slopes.push_back(adjoint->gradient[space_.decisions[k]] * scales_[k]);
  return linear::largest_magnitude(slopes);
}

Dense LocalModel::doubtful_moves() const {
  const Dense binding = binding_rows(step_);
  const auto [curvatures, directions] = curvatures_in(complement_of(binding));
  Dense weak(0, size_), wanted(0, size_), moves(0, size_);
  for (size_t k = 0; k < curvatures.size(); ++k) {
    double size = 0;  // Of the terms of the curvature, whose error is a part of that.
    for (size_t i = 0; i < size_; ++i) {
      for (size_t j = 0; j < size_; ++j)
        size += std::fabs(directions(k, i) * hessian_(i, j) * directions(k, j));
    }
    const double least = 1e-4 * (size + std::min(std::fabs(at_.objective()), objective_slope()));
    // A curvature that is only the difference's own, as of x^3 at 0, leaves a slope of its size.
    if (curvatures[k] <= least || curvatures[k] <= 1e-3 * std::max(at_.sizes[0], 1.0))
      weak.add_row(directions[k]);
  }
  // Terms such as x y z show only where several move at once.
  wanted = weak;
  std::mt19937 random(1);
  for (int count = 0; count < 3 && weak.rows > 1; ++count) {
    const Vector weights =
        count == 0 ? times(weak, Vector(size_, 1)) : linear::noise(Index(weak.rows), random);
    wanted.add_row(combination(weak, weights));
  }
  Dense cone(0, size_);
  for (size_t i = 0; i < limits_.size(); ++i) {
    if (room_[i] <= 1e-6 * norm(rows_[i])) cone.add_row(rows_[i]);
  }
  for (size_t i = 0; i < binding.rows; ++i) cone.add_row(scaled(-1, binding[i]));
  for (size_t k = 0; k < wanted.rows; ++k) {
    for (const double sign : {1, -1}) {
      const auto allowed = project(scaled(sign, wanted[k]), cone, Vector(cone.rows, 1e-12));
      if (allowed && norm(allowed->point) > 1e-3) moves.add_row(allowed->point);
    }
  }
  return moves;
}

Dense LocalModel::releasing_moves() const {
  Dense moves(0, size_);
  for (size_t left = 0; left < limits_.size(); ++left) {
    if (!(step_.prices[limits_[left]] > 0)) continue;
    Dense basis(0, size_);
    for (size_t i = 0; i < limits_.size(); ++i) {
      if (i != left && step_.prices[limits_[i]] > 0) extend_basis(basis, rows_[i]);
    }
    if (!extend_basis(basis, rows_[left])) continue;
    const std::span<const double> across = basis[basis.rows - 1];
    moves.add_row(scaled(-1 / linear::largest_magnitude(across), across));
  }
  return moves;
}

Evaluation LocalModel::in_coordinates(const Design& design,
                                      std::span<const double> coordinates) const {
  Evaluation result{{design.objective() - at_.objective()}, Dense(0, size_)};
  result.slopes.add_row(times(conjugates_, scaled_slopes(design, 0)));
  const Vector move = move_of(coordinates);
  for (size_t i = 0; i < rows_.rows; ++i) {
    const bool is_limit = i < limits_.size();
    const double factor = 1 / norm(times(conjugates_, rows_[i]));
    result.values.push_back(
        factor * (is_limit ? design.excess(limits_[i]) : dot(rows_[i], move) - 4 * radius_));
    result.slopes.add_row(
        scaled(factor, is_limit ? times(conjugates_, scaled_slopes(design, limits_[i] + 1))
                                : times(conjugates_, rows_[i])));
  }
  return result;
}

}  // namespace qrcuda::studies
