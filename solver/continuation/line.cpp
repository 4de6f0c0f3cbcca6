#include "solver/continuation/line.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solver/roots/trivial.hpp"

namespace qrcuda::continuation {

Line::Line(const Batch& batch, const Box& box, cpu::CpuBackend& cpu, Vector own_start,
           std::function<bool()> should_stop)
    : linear(batch, box, cpu.make_evaluator(batch, box, 1)),
      batch_(batch),
      size_(batch.free_size()),
      own_start_(std::move(own_start)),
      should_stop_(std::move(should_stop)),
      right_side_(batch.size()),
      solution_(batch.size()) {
  // A variable that starts at 0 can wash out too, and comes back on its positive side.
  for (Index j = 0; j < size_; ++j) {
    if (own_start_[j] == 0) own_start_[j] = box.nominal[j];
  }
}

Path Line::follow(std::span<const double> root, std::span<const double> inputs,
                  const Rules& rules) {
  point_.assign(root.begin(), root.end());
  from_.assign(root.begin() + batch_.size(), root.begin() + batch_.size() + batch_.input_count);
  to_.assign(inputs.begin(), inputs.end());
  least_weights_.assign(batch_.size(), infinity);
  Vector start(root.begin(), root.begin() + size_);
  start.push_back(0);
  first_growths_.assign(batch_.entry_count(), 0);
  Path path = continuation::follow(*this, std::move(start), rules);
  if (!path.has_arrived() || !path.is_trivial || !has_growth_turned_) return path;
  std::copy_n(own_start_.begin(), size_, path.y.begin());
  path.is_seeded = true;
  return path;
}

// Where like tanks take hold together, the determinant shows nothing, and the proper root's curve
// has no tangent to hop along. What does show is the slope of a vanished row in a vanished
// variable.
void Line::watch_growths() {
  has_growth_turned_ = false;
  for (Index row = 0; row < size_; ++row) {
    if (linear.scales.size[row] * least_weights_[row] > 1e-6) continue;  // Far from vanishing.
    for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
      const Index j = batch_.columns[k];
      if (j >= size_ || !has_vanished(own_start_[j], point_[j])) continue;
      const double growth = linear.at.jacobian[k];
      if (!has_vanished(growth * own_start_[j], linear.scales.size[row])) continue;
      if (first_growths_[k] == 0) first_growths_[k] = growth > 0 ? 1 : -1;
      has_growth_turned_ = has_growth_turned_ || first_growths_[k] * growth < 0;
    }
  }
}

const Vector& Line::point_at(const Vector& y) {
  std::copy_n(y.begin(), size_, point_.begin());
  for (size_t k = 0; k < to_.size(); ++k)
    point_[batch_.size() + k] = std::lerp(from_[k], to_[k], y[size_]);
  return point_;
}

std::vector<Index> Line::washed_out_at(std::span<const double> point) const {
  return find_triviality(batch_, own_start_, point, false, linear.threads).variables;
}

Pieces Line::pieces(const Vector& y) {
  point_at(y);
  if (size_ < batch_.size()) linear.evaluator->residuals_at(point_, {1});
  return pieces_at(batch_, point_);
}

bool Line::linearize(const Vector& y, Linear& result) {
  const auto negate_into = [&](Vector& target, double last) {
    std::transform(solution_.begin(), solution_.begin() + size_, target.begin(), std::negate<>());
    target[size_] = last;
  };
  ++factorizations;
  if (!linear.move_to(point_at(y)).defined ||
      linear.solve(0, linear.at.residual, solution_, linear::rough_reduction) !=
          linear::Quality::Exact)
    return false;
  negate_into(result.correction, 0);
  // One solve along the line's own direction gives its slope, however many inputs there are.
  const Index first_input = batch_.size();
  for (Index row = 0; row < batch_.size(); ++row) {
    least_weights_[row] = std::min(least_weights_[row], linear.scales.weight[row]);
    right_side_[row] = 0;
    for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
      const Index input = batch_.columns[k] - first_input;
      if (input >= 0) right_side_[row] += linear.at.jacobian[k] * (to_[input] - from_[input]);
    }
  }
  linear.solve_again(0, right_side_, solution_);
  negate_into(result.slope, 1);
  watch_growths();
  result.sign = linear.solver_of(0).determinant_sign();
  return true;
}

// So near a branch point, one step of inverse iteration finds it. The rows' present weights would
// hide one that is vanishing.
Vector Line::null_vector(const Vector& y) {
  for (Index row = 0; row < batch_.size(); ++row)
    right_side_[row] = random_factor(row) / least_weights_[row];
  linear.solve_again(0, right_side_, solution_);
  double side = 0;
  for (Index j = 0; j < size_; ++j)
    side += solution_[j] * (own_start_[j] - y[j]) / std::pow(linear.scales.variable[j], 2);
  Vector null(y.size(), 0);
  for (Index j = 0; j < size_; ++j) null[j] = side < 0 ? -solution_[j] : solution_[j];
  return null;
}

std::string describe(const Obstacle& obstacle, const Batch& batch, std::span<const double> from,
                     std::span<const double> to, const diagnosis::Wording& wording) {
  std::vector<std::string> phrases;
  size_t moved = 0;
  for (size_t k = 0; k < to.size(); ++k) {
    if (from[k] == to[k] || ++moved > diagnosis::names_shown) continue;
    const Index v = batch.variables[batch.size() + k];
    phrases.push_back(fmt::format("{} = {}", wording.variable(v),
                                  wording.quantity(v, std::lerp(from[k], to[k], obstacle.t))));
  }
  const std::string place = diagnosis::listed(phrases, moved);
  const Index v = batch.variables[std::max(obstacle.variable, 0)];
  switch (obstacle.kind) {
    case End::Fold: return place + ", where the solution turns back";
    case End::Bound:
      return fmt::format("{}, where {} reaches {}", place, wording.variable(v),
                         wording.quantity(v, obstacle.bound));
    case End::Infinity:
      return fmt::format("{}, where {} grows without limit", place, wording.variable(v));
    case End::Impasse: return place + ", where the equations jump, end or turn singular";
    case End::GivenUp: return place + ", where the path was given up";
    default: return place;
  }
}

}  // namespace qrcuda::continuation
