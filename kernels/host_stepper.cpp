#include "kernels/host_stepper.hpp"

#include "core/support/parallel.hpp"
#include "core/support/stopwatch.hpp"
#include "kernels/probe.hpp"

namespace qrcuda {

HostStepper::HostStepper(const Batch& batch, const Box& box, Backend& backend,
                         const Stepping& stepping)
    : linear(batch, box, backend.make_evaluator(batch, box, stepping.candidates), stepping.method),
      candidates_(stepping.candidates),
      threads_(threads_for(20 * size_t(batch.entry_count()), stepping.threads)) {
  if (batch.block_count() == 1) linear.threads = stepping.threads;
}

void HostStepper::start(std::span<const double> point) {
  linear.evaluator->set_point(point);
  linear.forget_counts();
  effort_ = {};
}

void HostStepper::find_directions(const Flags& active, std::span<Direction> directions) {
  const Stopwatch evaluating;
  linear.update(active);
  effort_.evaluate_seconds += evaluating.seconds();
  const ScopedTimer timer(effort_.factor_seconds);
  parallel_for(active.size(), threads_, [&](size_t k) {
    const auto block = static_cast<Index>(k);
    if (active[block] != 0) directions[block] = linear.find_direction(block, linear.scale(block));
  });
  linear.evaluator->set_direction(linear.direction, linear.scales.weight);
}

void HostStepper::probe(const Flags& active, double level, std::span<double> error_ratios) {
  const ScopedTimer timer(effort_.evaluate_seconds);
  probe_blocks(linear, active, level, error_ratios);
}

void HostStepper::try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                            std::span<StepChoice> choices) {
  const ScopedTimer timer(effort_.evaluate_seconds);
  linear.evaluator->try_steps(active, round, goals, choices);
}

Effort HostStepper::effort() const {
  Effort effort = effort_;
  linear.count_factorizations(effort.factorizations);
  return effort;
}

}  // namespace qrcuda
