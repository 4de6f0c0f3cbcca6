#include "kernels/conditioning.hpp"

#include <algorithm>
#include <utility>

#include "core/system/traced.hpp"
#include "kernels/probe.hpp"

namespace qrcuda {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

void take_step(const Linearization& linear, std::vector<double>& x) {
  for (Index j = 0; j < linear.batch.size(); ++j)
    x[j] = bounded_step(x[j], linear.direction[j], linear.box.lower[j], linear.box.upper[j]);
}

// In nominals, the largest unknown whose leading digits the correction changes.
double largest_unsettled(const Linearization& linear, const Box& box) {
  double largest = 0;
  for (Index j = 0, size = linear.batch.free_size(); j < size; ++j)
    largest = std::max(largest,
                       unsettled_change(linear.at.point[j], linear.direction[j], box.nominal[j]));
  return largest > 0 ? largest : 1;
}

// What least squares cannot bring back of a move lies along the null space.
std::vector<double> part_in_null_space(Linearization& linear, std::vector<double> move) {
  const Batch& batch = linear.batch;
  std::vector<double> change(batch.size(), 0), back(batch.size());
  for (Index i = 0; i < batch.size(); ++i) {
    for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k)
      change[i] += linear.at.jacobian[k] * move[batch.columns[k]];
  }
  linear.solve_again(0, change, back);
  for (Index j = 0; j < batch.size(); ++j) move[j] -= back[j];
  return move;
}

// A 0 that is lost in rounding is no scale, and makes a regular Jacobian look singular.
bool solves_under_nominals(const Linearization& linear, const Box& box,
                           std::span<const double> right_side, std::span<double> solution) {
  const Batch& batch = linear.batch;
  Scales scales(batch);
  scale_block(batch, box, linear.at, 0, scales, linear.threads);
  linear::LinearSolver lu(batch.row_start, batch.columns, 0, linear::Method::Lu);
  return lu.solve({linear.at.jacobian, right_side, scales.weight}, solution) ==
         linear::Quality::Exact;
}

// Weighs the rows by their terms and their response to the unknowns, and returns the worst
// residual.
double weigh_by_terms(Linearization& linear) {
  double worst = 0;
  for (Index i = 0, size = linear.batch.free_size(); i < size; ++i) {
    double& weight = linear.scales.weight[i];
    weight = 1 / (linear.scales.size[i] + 1 / weight);
    worst = worse(worst, std::fabs(linear.at.residual[i]) * weight);
  }
  return worst;
}

// Gauss-Newton with one unknown held. Returns the worst residual once that is within `level` or the
// steps have died away, and NaN if neither happens.
double fit_others(Linearization& linear, std::vector<double>& x, Index held, double level) {
  constexpr int most_fits = 20;
  for (int step = 0; step < most_fits && linear.move_to(x).defined; ++step) {
    const double misfit = weigh_by_terms(linear);
    if (misfit <= level || linear.batch.free_size() == 1) return misfit;
    for (size_t k = 0; k < linear.batch.columns.size(); ++k) {
      if (linear.batch.columns[k] == held) linear.at.jacobian[k] = 0;
    }
    if (linear.find_direction(0, {}).fit.errors.correction < 1e-2 * misfit + 1e-15) return misfit;
    take_step(linear, x);
  }
  return not_a_number;
}

// Follows a family of roots, by scaling the unknown that changes most along it.
class Family {
 public:
  Family(OwnScales& block, std::vector<double> point, std::vector<double> tangent)
      : linear_(block.linear),
        box_(block.given),
        point_(std::move(point)),
        tangent_(std::move(tangent)) {
    for (Index j = 1, size = linear_.batch.free_size(); j < size; ++j)
      held_ = share_of(j) > share_of(held_) ? j : held_;
    block.set_floor(least_part, point_);
    linear_.solver_of(0).use_least_squares();
  }

  const std::vector<double>& point() const { return point_; }
  bool is_far_out() const {
    return std::fabs(point_[held_]) > least_part * box_.nominal[held_] &&
           scaled(0.5) != point_[held_];
  }

  // Both return the misfit there, and stay there if that is within the level.
  double try_scaling(double factor, double level) { return try_value(scaled(factor), level); }
  double try_value(double value, double level) {
    const double target = std::clamp(value, box_.lower[held_], box_.upper[held_]);
    const double length = (target - point_[held_]) / tangent_[held_];
    if (!std::isnormal(length)) return not_a_number;
    std::vector<double> next = point_;
    for (size_t j = 0; j < tangent_.size(); ++j)
      next[j] = bounded_step(point_[j], length * tangent_[j], box_.lower[j], box_.upper[j]);
    next[held_] = target;
    const double found = fit_others(linear_, next, held_, level);
    if (!(found <= level)) return found;
    if (has_faded(next, point_) && !has_faded(point_, next)) return not_a_number;
    for (size_t j = 0; j < tangent_.size(); ++j) tangent_[j] = next[j] - point_[j];
    point_ = std::move(next);
    return found;
  }

  // The terms may be least away from 0, as those of exp(x + 100) are.
  void lessen_terms(double level) {
    constexpr int most_strides = 200;
    const double shortest = least_part * std::fabs(point_[held_]);
    linear_.move_to(point_);
    double stride = variable_scale(point_[held_], box_.nominal[held_]), least = log_of_terms();
    const auto gains = [&](double step) {
      const std::vector<double> before = point_;
      if (try_value(point_[held_] + step, level) <= level && log_of_terms() < least - 1e-12) {
        least = log_of_terms();
        return true;
      }
      point_ = before;
      return false;
    };
    for (int k = 0; k < most_strides && stride > shortest; ++k)
      stride *= gains(stride) || gains(-stride) ? 4 : 0.25;
  }

 private:
  static constexpr double least_part = 1e-3;  // Of a nominal.

  // Far out on an asymptote any rows hold, and a long stride may get there across a gap.
  // It asks about the unknowns that are not the same at the other point.
  bool has_faded(std::span<const double> x, std::span<const double> other) const {
    constexpr double faint = 1e-13;
    std::vector<reference::Traced> traced = reference::as_traced(x);
    for (Index j = 0, size = linear_.batch.free_size(); j < size; ++j)
      traced[j].moves = std::fabs(x[j] - other[j]) > 1e-9 * std::fabs(x[j]);
    return std::ranges::any_of(
        trace_rows(linear_.batch, traced, linear_.threads),
        [](const reference::Traced& row) { return row.fading_share <= faint; });
  }

  // Where the linearization is.
  double log_of_terms() const {
    double sum = 0;
    for (Index i = 0, size = linear_.batch.free_size(); i < size; ++i)
      sum += std::log(linear_.scales.size[i] + least_size);
    return sum;
  }
  double share_of(Index j) const {
    return std::fabs(tangent_[j]) / variable_scale(point_[j], least_part * box_.nominal[j]);
  }
  double scaled(double factor) const {
    return std::clamp(factor * point_[held_], box_.lower[held_], box_.upper[held_]);
  }

  Linearization& linear_;
  const Box& box_;
  std::vector<double> point_, tangent_;
  Index held_ = 0;
};

// An isolated root has no neighbour at which the rows hold as well.
bool has_neighbours(Family& family, double level) {
  for (const double change : {0.1, 0.001}) {
    const double outside = family.try_scaling(1 + change, level);
    if (outside <= level) return true;
    const double inside = family.try_scaling(1 - change, level);
    if (inside <= level) return true;
    if (!std::isnan(outside + inside)) return false;
  }
  return false;
}

}  // namespace

OwnScales::OwnScales(const Batch& batch, const Box& box, Backend& backend, int threads)
    : given(box), box_(box), linear(batch, box_, backend.make_evaluator(batch, box_, 1)) {
  linear.threads = threads;
}

void OwnScales::set_floor(double floor, std::span<const double> point) {
  for (size_t j = 0; j < box_.nominal.size(); ++j) {
    box_.nominal[j] = floor * given.nominal[j];
    if (!point.empty() && point[j] != 0)
      box_.nominal[j] = std::min(box_.nominal[j], std::fabs(point[j]));
  }
}

// Where the factorization cannot weigh its pivots, Newton's method leaves all but the first thirty
// orders of a trace as noise. Scaled by that noise, the Jacobian would seem singular.
// So those below a floor share its scale, and each step finds the orders that let the floor sink.
bool confirm_traces(OwnScales& block, std::vector<double>& point, double level,
                    const std::function<bool()>& should_stop) {
  constexpr double sinking = 1e-12;
  constexpr int most_sinkings = 30;
  Linearization& linear = block.linear;
  const Index free_size = linear.batch.free_size();
  const bool has_traces = linear::Traces{std::span(point).first(free_size),
                                         std::span(block.given.nominal).first(free_size)}
                              .are_present();
  std::vector<double> x = point;
  double floor = linear::largest_trace;
  for (int step = 0, probes = 0; has_traces && step < most_sinkings && probes < 2; ++step) {
    block.set_floor(floor);
    const Direction found = linear.find_direction(0, linear.move_to(x));
    if (found.quality != linear::Quality::Exact || should_stop()) return false;
    double error_ratio = infinity;
    if (found.fit.errors.strict <= std::sqrt(level)) {
      block.set_floor(1);
      probe_blocks(linear, {1}, level, {&error_ratio, 1});
      ++probes;
    }
    floor = std::max(std::min(floor, largest_unsettled(linear, block.given)) * sinking, least_size);
    take_step(linear, x);
    for (Index j = 0; j < free_size; ++j) {
      if (!(std::fabs(x[j] - point[j]) <= 1e-3 * variable_scale(x[j], block.given.nominal[j])))
        return false;
    }
    if (error_ratio <= 1) {
      linear.evaluator->residuals_at(x, {1});
      point = x;
      return true;
    }
  }
  return false;
}

double widest_spread(std::span<const double> spread, std::span<const double> point,
                     const Box& box) {
  double widest = 0;
  for (size_t j = 0; j < spread.size(); ++j)
    widest = worse(widest, std::fabs(spread[j]) / variable_scale(point[j], box.nominal[j]));
  return widest;
}

std::vector<double> find_spread(Linearization& linear, const Box& box) {
  const Index size = linear.batch.size(), free_size = linear.batch.free_size();
  std::vector<double> errors(size, 0), spread(size, 0), move(size, 0);
  const auto draw_errors = [&](Index first) {
    for (Index i = 0; i < free_size; ++i)
      errors[i] = random_factor(first + i) * epsilon * linear.scales.size[i];
  };
  draw_errors(0);
  if (linear.solve(0, errors, spread) == linear::Quality::Exact) {
    // The effects of one draw may cancel by chance.
    draw_errors(free_size);
    linear.solve_again(0, errors, move);
    const auto width = [&](std::span<const double> of) {
      return widest_spread(of.first(free_size), linear.at.point, box);
    };
    return width(move) > width(spread) ? move : spread;
  }
  if (solves_under_nominals(linear, box, errors, move)) return move;
  for (Index j = 0; j < free_size; ++j) {
    const double x = linear.at.point[j];
    move[j] = (std::fabs(x) > box.nominal[j] ? -x : 0) + 0.01 * random_factor(j) * x;
  }
  move = part_in_null_space(linear, std::move(move));
  // An unknown at 0 has no scale to move by, but is free if no row has a slope in it.
  Flags has_slope(size, 0);
  for (size_t k = 0; k < linear.batch.columns.size(); ++k)
    has_slope[linear.batch.columns[k]] |= linear.at.jacobian[k] != 0 ? 1 : 0;
  for (Index j = 0; j < free_size; ++j)
    spread[j] += linear.at.point[j] == 0 && has_slope[j] == 0 ? box.nominal[j] : move[j];
  return spread;
}

std::vector<std::vector<double>> innermost_members(OwnScales& block, std::vector<double> point,
                                                   std::vector<double> direction, double level,
                                                   const std::function<bool()>& should_stop) {
  constexpr double least_factor = 0.125, greatest_factor = 0.999, slight_misfit = 1e-10;
  constexpr int most_setbacks = 200, most_searched = 20;
  Family family(block, std::move(point), std::move(direction));
  if (!has_neighbours(family, level)) return {};
  double factor = least_factor;
  for (int setbacks = 0; family.is_far_out() && factor < greatest_factor &&
                         setbacks < most_setbacks && !should_stop();) {
    const double misfit = family.try_scaling(factor, slight_misfit);
    if (misfit <= slight_misfit) {
      factor = std::max(factor * factor, least_factor);
    } else {
      factor = std::sqrt(factor);
      ++setbacks;
    }
  }
  std::vector<std::vector<double>> members{family.point()};
  if (block.linear.batch.size() > most_searched) return members;
  family.lessen_terms(slight_misfit);
  if (family.point() != members.front()) members.push_back(family.point());
  return members;
}

}  // namespace qrcuda
