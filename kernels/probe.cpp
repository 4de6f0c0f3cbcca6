#include "kernels/probe.hpp"

namespace qrcuda {

Probe::Probe(const Linearization& linear, double level)
    : targets(linear.batch.size()), shift(linear.batch.size()), linear_(linear), level_(level) {}

linear::RowPartition Probe::free_rows(Index block) const {
  return {linear_.batch.block_start[block], linear_.batch.free_end(block), linear_.threads};
}

// An intermediate is assigned afresh, so its row has no target; its users' sizes include its own.
void Probe::aim(Index block, std::span<const double> residuals) {
  free_rows(block).each_in_vectors([target = targets.data(), residual = residuals.data(),
                                    size = linear_.scales.size.data(), level = level_,
                                    start = linear_.batch.block_start[block]](Index i) {
    target[i] = probe_target(i - start, residual[i], size[i], level);
  });
}

void Probe::place(Index block, std::span<double> point) const {
  const Box& box = linear_.box;
  free_rows(block).each_in_vectors(
      [x = point.data(), correction = linear_.direction.data(), by = shift.data(),
       lower = box.lower.data(), upper = box.upper.data(), nominal = box.nominal.data()](Index j) {
        x[j] = probe_place(bounded_step(x[j], correction[j], lower[j], upper[j]), by[j],
                           probe_push(x[j], correction[j], by[j], nominal[j]));
      });
}

// The greatest grade(value, correction, shift, nominal) of a block's unknowns.
template <class Grade>
double Probe::worst_grade(Index block, const Grade& grade) const {
  return free_rows(block).greatest([grade, x = linear_.at.point.data(),
                                    correction = linear_.direction.data(), by = shift.data(),
                                    nominal = linear_.box.nominal.data()](Index j) {
    return grade(x[j], correction[j], by[j], nominal[j]);
  });
}

// While no unknown is loose, none is pushed and the box is small, so the rows need only meet their
// targets.
double Probe::error_ratio(Index block, std::span<const double> point,
                          std::span<const double> found) {
  if (const double strict = worst_residual(block); is_early(block, strict)) return strict / level_;
  const bool is_firm = worst_grade(block, [](double x, double correction, double by, double) {
                         return is_loose(x, correction, by) ? 1.0 : 0.0;
                       }) == 0;
  const double missed = is_firm ? worst_miss(block, found) : infinity;
  return missed <= 1 ? missed : follow_ways(block, point, found);
}

double Probe::worst_residual(Index block) const {
  return free_rows(block).greatest(
      [residual = linear_.at.residual.data(), size = linear_.scales.size.data()](Index i) {
        return relative_error(residual[i], size[i]);
      });
}

bool Probe::is_early(Index block, double strict) const {
  const auto grade = [strict, level = level_](double x, double correction, double by,
                                              double nominal) {
    const double is_far = is_far_push(probe_push(x, correction, by, nominal), by) ? 1 : 0;
    return may_lose_rank(strict, level, x, by, nominal) ? 1 : is_far;
  };
  return strict > level_ && worst_grade(block, grade) > 0;
}

double Probe::worst_miss(Index block, std::span<const double> found) const {
  return free_rows(block).greatest(
      [residual = found.data(), target = targets.data(), size = linear_.scales.size.data(),
       level = level_](Index i) { return miss_ratio(residual[i] - target[i], size[i], level); });
}

double Probe::follow_ways(Index block, std::span<const double> point,
                          std::span<const double> found) {
  const Batch& batch = linear_.batch;
  const linear::RowPartition rows(batch.block_start[block], batch.block_start[block + 1],
                                  linear_.threads);
  ways_.resize(batch.size());
  rows.each_row([&](Index j) { ways_[j] = way_of(j, point[j]); });
  return rows.reduce(
      [&](Index first, Index last) { return error_ratio(first, last, point, found); }, worse);
}

Probe::Way Probe::way_of(Index j, double place) const {
  const double value = linear_.at.point[j], correction = linear_.direction[j];
  // An intermediate has gone where its definition took it.
  const bool is_assigned = linear_.batch.assigned[j] != 0;
  const double nominal = linear_.box.nominal[j];
  const double pushed = is_assigned ? place - value - correction - shift[j]
                                    : probe_push(value, correction, shift[j], nominal);
  const double move = is_assigned ? probe_move(correction, shift[j], pushed)
                                  : probe_move(correction, shift[j], pushed, value, nominal);
  return {pushed, move};
}

double Probe::error_ratio(Index first, Index last, std::span<const double> point,
                          std::span<const double> found) const {
  const Batch& batch = linear_.batch;
  double worst = 0;
  for (Index i = first; i < last; ++i) {
    double expected = targets[i], activity = 0, rest = 0, step_terms = 0;
    double remainder = linear_.at.residual[i] - targets[i];
    for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
      const double slope = linear_.at.jacobian[k];
      const Index j = batch.columns[k];
      if (slope == 0 || !std::isfinite(linear_.at.point[j])) continue;
      const Way& way = ways_[j];
      expected += slope * way.push;
      remainder += slope * (linear_.direction[j] + shift[j]);
      activity += std::fabs(slope) * way.move;
      rest += point[j] != 0 ? std::fabs(slope) * way.move : 0;
      step_terms += std::fabs(slope * linear_.direction[j]);
    }
    // Old factors and multigrid solve only roughly, which is no curvature.
    if (std::fabs(remainder) <= 0.1 * activity) expected += remainder;
    const double size = linear_.scales.size[i];
    if (found[i] == 0 && has_to_vanish(expected, activity, rest, size, level_)) continue;
    worst = worse(worst, probe_ratio(found[i] - expected, activity, step_terms, size, level_));
  }
  return worst;
}

void probe_blocks(Linearization& linear, const Flags& active, double level,
                  FunctionRef<void(Probe&)> solve, std::span<double> error_ratios) {
  const Batch& batch = linear.batch;
  Probe probe(linear, level);
  for (Index block = 0; block < batch.block_count(); ++block) {
    if (active[block] != 0) probe.aim(block, linear.at.residual);
  }
  solve(probe);
  std::vector<double> point(linear.at.point.begin(), linear.at.point.end());
  for (Index block = 0; block < batch.block_count(); ++block) {
    if (active[block] != 0) probe.place(block, point);
  }
  const std::span<const double> found = linear.evaluator->residuals_at(point, active);
  for (Index block = 0; block < batch.block_count(); ++block) {
    if (active[block] != 0) error_ratios[block] = probe.error_ratio(block, point, found);
  }
}

void probe_blocks(Linearization& linear, const Flags& active, double level,
                  std::span<double> error_ratios) {
  const auto solve = [&](Probe& probe) {
    for (Index block = 0; block < linear.batch.block_count(); ++block) {
      if (active[block] != 0) linear.solve_again(block, probe.targets, probe.shift);
    }
  };
  probe_blocks(linear, active, level, solve, error_ratios);
}

}  // namespace qrcuda
