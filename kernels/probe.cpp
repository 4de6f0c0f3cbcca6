#include "kernels/probe.hpp"

#include "kernels/linear/row_partition.hpp"

namespace qrcuda {

Probe::Probe(const Linearization& linear, double level)
    : targets(linear.batch.size()),
      shift(linear.batch.size()),
      linear_(linear),
      level_(level),
      ways_(linear.batch.size()) {}

// An intermediate is assigned afresh, so its row has no target; its users' sizes include its own.
void Probe::aim(Index block, std::span<const double> residuals) {
  const Batch& batch = linear_.batch;
  const Index start = batch.block_start[block];
  linear::RowPartition(start, batch.block_start[block + 1], linear_.threads).each_row([&](Index i) {
    if (batch.assigned[i] == 0)
      targets[i] = probe_target(i - start, residuals[i], linear_.scales.size[i], level_);
  });
}

double Probe::error_ratio(Index block, std::span<const double> point,
                          std::span<const double> found) {
  const Batch& batch = linear_.batch;
  const linear::RowPartition rows(batch.block_start[block], batch.block_start[block + 1],
                                  linear_.threads);
  rows.each_row([&](Index j) { ways_[j] = way_of(j, point[j]); });
  const double at_probe =
      rows.reduce([&](Index first, Index last) { return error_ratio(first, last, found); }, worse);
  const double strict = worst_residual(block);
  return is_early(block, strict) ? worse(at_probe, strict / level_) : at_probe;
}

bool Probe::is_early(Index block, double strict) const {
  const Batch& batch = linear_.batch;
  if (strict <= level_) return false;
  for (Index j = batch.block_start[block]; j < batch.block_start[block + 1]; ++j) {
    if (batch.assigned[j] != 0) continue;
    if (is_far_push(ways_[j].push, shift[j]) ||
        may_lose_rank(strict, level_, linear_.at.point[j], shift[j], linear_.box.nominal[j]))
      return true;
  }
  return false;
}

double Probe::worst_residual(Index block) const {
  double worst = 0;
  for (Index i = linear_.batch.block_start[block]; i < linear_.batch.block_start[block + 1]; ++i)
    worst = worse(worst, relative_error(linear_.at.residual[i], linear_.scales.size[i]));
  return worst;
}

Probe::Way Probe::way_of(Index j, double place) const {
  const double value = linear_.at.point[j], correction = linear_.direction[j];
  if (!std::isfinite(value)) return {};
  // An intermediate has gone where its definition took it.
  const bool is_assigned = linear_.batch.assigned[j] != 0;
  const double pushed = is_assigned ? place - value - correction - shift[j] : push(j);
  const double move = is_assigned
                          ? probe_move(correction, shift[j], pushed)
                          : probe_move(correction, shift[j], pushed, value, linear_.box.nominal[j]);
  return {correction, correction + shift[j], pushed, move, place != 0 ? move : 0};
}

double Probe::error_ratio(Index first, Index last, std::span<const double> found) const {
  const Batch& batch = linear_.batch;
  double worst = 0;
  for (Index i = first; i < last; ++i) {
    double expected = targets[i], activity = 0, rest = 0, step_terms = 0;
    double remainder = linear_.at.residual[i] - targets[i];
    for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
      const double slope = linear_.scales.jacobian[k];
      if (slope == 0) continue;
      const Way& way = ways_[batch.columns[k]];
      expected += slope * way.push;
      remainder += slope * way.step;
      activity += std::fabs(slope) * way.move;
      rest += std::fabs(slope) * way.move_unless_zero;
      step_terms += std::fabs(slope * way.correction);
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
  for (Index j = 0; j < batch.size(); ++j) {
    if (active[batch.block_of[j]] == 0) continue;
    point[j] = probe.place(
        j, bounded_step(point[j], linear.direction[j], linear.box.lower[j], linear.box.upper[j]));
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
