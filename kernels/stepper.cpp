#include "kernels/stepper.hpp"

#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace qrcuda {

Effort& Effort::operator+=(const Effort& other) {
  evaluate_seconds += other.evaluate_seconds;
  factor_seconds += other.factor_seconds;
  for (const auto& [method, count] : other.factorizations) factorizations[method] += count;
  return *this;
}

Stepper::Stepper(const Batch& batch, const Box& box, std::unique_ptr<Evaluator> evaluator,
                 linear::Method method, int threads)
    : batch_(batch),
      box_(box),
      evaluator_(std::move(evaluator)),
      threads_(threads_for(20 * size_t(batch.entry_count()), threads)),
      scales_(batch),
      direction_(batch.size(), 0),
      last_correction_(batch.block_count(), infinity) {
  for (Index block = 0; block < batch.block_count(); ++block) {
    const Index first = batch.block_start[block];
    const Index size = batch.block_start[block + 1] - first;
    solvers_.push_back(std::make_unique<linear::LinearSolver>(
        std::span(batch.row_start).subspan(first, size + 1), batch.columns, first, method));
  }
}

void Stepper::move_to(std::unique_ptr<Evaluator> evaluator) {
  evaluator->set_point(evaluator_->point());
  evaluator_ = std::move(evaluator);
  direction_is_sent_ = false;
}

void Stepper::find_directions(const Flags& active, std::span<Direction> directions) {
  const Stopwatch evaluating;
  const Linearization at = evaluator_->linearize(active);
  effort_.evaluate_seconds += evaluating.seconds();
  const ScopedTimer timer(effort_.factor_seconds);
  parallel_for(active.size(), threads_, [&](size_t block) {
    if (active[block] != 0) directions[block] = find_direction(at, static_cast<Index>(block));
  });
  direction_is_sent_ = false;
}

void Stepper::try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                        std::span<StepChoice> choices) {
  const ScopedTimer timer(effort_.evaluate_seconds);
  if (!direction_is_sent_) evaluator_->set_direction(direction_, scales_.weight);
  direction_is_sent_ = true;
  evaluator_->try_steps(active, round, goals, choices);
}

Effort Stepper::effort() const {
  Effort effort = effort_;
  for (const auto& solver : solvers_) solver->count_factorizations(effort.factorizations);
  return effort;
}

Direction Stepper::find_direction(const Linearization& at, Index block) {
  Direction result{scale_block(batch_, box_, at, block, scales_)};
  if (!result.fit.defined) return result;
  const Index first = batch_.block_start[block];
  const Index size = batch_.block_start[block + 1] - first;
  const std::span<double> direction = std::span(direction_).subspan(first, size);
  constexpr double small_move = 0.1;
  result.quality = solvers_[block]->solve(
      {.values = std::span(scales_.jacobian).subspan(batch_.row_start[first]),
       .right_side = at.residual.subspan(first, size),
       .row_scale = std::span(scales_.weight).subspan(first, size),
       .barely_changed = last_correction_[block] < small_move},
      direction);
  for (double& entry : direction) entry = -entry;
  if (result.quality == linear::Quality::Singular ||
      !measure_correction(batch_, box_, at.point, direction_, block, result.fit.errors)) {
    result.quality = linear::Quality::Singular;
    result.fit.errors.correction = 0;
    std::ranges::fill(direction, 0);
  }
  last_correction_[block] = result.fit.errors.correction;
  result.decrease = result.fit.norm;
  if (result.quality != linear::Quality::Exact) result.decrease -= linear_norm(at, block);
  return result;
}

double Stepper::linear_norm(const Linearization& at, Index block) const {
  double norm = 0;
  for (Index i = batch_.block_start[block]; i < batch_.block_start[block + 1]; ++i) {
    double predicted = at.residual[i];
    for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k) {
      predicted += scales_.jacobian[k] * direction_[batch_.columns[k]];
    }
    norm += predicted * scales_.weight[i] * predicted * scales_.weight[i];
  }
  return norm;
}

}  // namespace qrcuda
