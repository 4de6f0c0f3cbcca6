#include "solver/rescue/strategy.hpp"

#include <algorithm>

#include "kernels/probe.hpp"
#include "solver/newton/newton.hpp"

namespace qrcuda::rescue {
namespace {

// Once the residuals are small, every strategy takes plain Newton steps.
class StrategyStepper : public Stepper {
 public:
  StrategyStepper(const Strategy& strategy, Block& block)
      : strategy_(strategy),
        block_(block),
        linear_(block.linear),
        rule_(strategy.direction != nullptr ? strategy.direction(block) : nullptr) {}

  Index block_count() const override { return 1; }
  bool is_on_gpu() const override { return false; }
  int round_size() const override { return 1; }
  Effort effort() const override { return {}; }
  void start(std::span<const double> point) override { linear_.evaluator->set_point(point); }
  std::span<const double> point() override { return linear_.evaluator->point(); }

  void probe(const Flags& active, double level, std::span<double> error_ratios) override {
    probe_blocks(linear_, active, level, error_ratios);
  }

  void find_directions(const Flags& /*active*/, std::span<Direction> directions) override {
    const Fit fit = block_.linearize();
    is_close_ = !fit.defined || fit.errors.residual <= block_.work().options.tolerance;
    Direction& found = directions[0];
    found = rule_ && !is_close_ && !rule_->is_done() ? by_rule(fit) : block_.newton_direction(fit);
    if (strategy_.test == StepTest::AffineInvariant && !is_close_) {
      // Its first steps are short, and grow while they succeed.
      length_ = std::min(1.0, 4 * length_);
      found.fit.norm = block_.step_norm(linear_.direction);
      found.decrease = 100 * length_ * found.fit.norm;
      for (double& entry : linear_.direction) entry *= length_;
    }
    if (!is_close_) limit(linear_.direction);
    linear_.evaluator->set_direction(linear_.direction, linear_.scales.weight);
  }

  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override {
    block_.spend(1);
    choices[0].halvings = -1;
    if (strategy_.test != StepTest::AffineInvariant || is_close_) {
      linear_.evaluator->try_steps(active, round, goals, choices);
    } else if (length_ * step_length(round.first) > 1e-8) {
      choices[0] = try_by_next_correction(round.first, goals[0]);
    }
    if (choices[0].halvings < 0) return;
    length_ *= step_length(choices[0].halvings);
    if (rule_) rule_->note(choices[0].halvings);
  }

 private:
  Direction by_rule(Fit fit) {
    const bool has_step = rule_->find(fit);
    fit.errors.correction = fit.errors.unsettled = infinity;
    if (!has_step) return {fit};
    const bool descends = strategy_.test != StepTest::None;
    return {fit, linear::Quality::LeastSquares,
            fit.norm - (descends ? linear_.predicted_norm(0) : 0)};
  }

  void limit(Vector& step) const {
    const auto [scales, way, is_logarithmic] = strategy_.limit;
    const std::span<const double> x = linear_.evaluator->point();
    for (Index j = 0; j < block_.free_size(); ++j) {
      const double most = scales * linear_.scales.variable[j];
      step[j] = std::clamp(step[j], -most, most);
      if (const double room = x[j] - block_.box.lower[j];
          is_logarithmic && step[j] < 0 && room > 0 && block_.box.lower[j] >= 0)
        step[j] = room * std::expm1(std::max(step[j] / room, -3.0));
      if (way == 1) continue;
      step[j] = std::clamp(step[j], way * (block_.box.lower[j] - x[j]),
                           way * (block_.box.upper[j] - x[j]));
    }
  }

  StepChoice try_by_next_correction(int halvings, StepGoal goal) {
    Vector trial =
        block_.moved({point().begin(), point().end()}, linear_.direction, step_length(halvings));
    const std::span<const double> residuals = linear_.evaluator->residuals_at(trial, {1});
    const StepChoice candidate{halvings, block_.step_norm(block_.solve_again(residuals))};
    if (!is_better(candidate, {-1, 0}, goal, false)) return {-1, 0};
    start(trial);
    return candidate;
  }

  const Strategy& strategy_;
  Block& block_;
  Linearization& linear_;
  std::unique_ptr<DirectionRule> rule_;
  bool is_close_ = false;
  double length_ = 0.01;
};

}  // namespace

Proposal follow(const Strategy& strategy, Block& block, Vector& x) {
  StrategyStepper stepper(strategy, block);
  stepper.start(x);
  const int memory = strategy.test == StepTest::None     ? 0
                     : strategy.test == StepTest::Armijo ? block.work().options.search_memory()
                                                         : 1;
  const NewtonResult result = run_newton(
      stepper, block.work(), {memory, strategy.most_iterations, strategy.test == StepTest::Armijo},
      [&] { return block.may_go_on() ? &stepper : nullptr; });
  x.assign(stepper.point().begin(), stepper.point().end());
  return result.proposals.front();
}

}  // namespace qrcuda::rescue
