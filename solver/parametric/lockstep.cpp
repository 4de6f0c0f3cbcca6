#include "solver/parametric/lockstep.hpp"

#include <algorithm>
#include <utility>

#include "kernels/probe_rules.hpp"
#include "solver/convergence.hpp"

namespace qrcuda::parametric {
namespace {

using namespace scenarios;

constexpr int most_iterations = 20;
// After a step that removes errors below this, the factors and the sizes of the rows still serve.
constexpr double small_error = 1e-3;

class Lockstep {
 public:
  Lockstep(Engine& engine, const Plan& plan, std::span<Step> steps, const Options& options)
      : engine_(engine), plan_(plan), options_(options), steps_(steps), scenarios_(steps.size()) {}

  // A scenario whose probe leaves doubt gets one more round, with fresh factors.
  void run(FunctionRef<bool()> should_stop) && {
    for (int k = 0; k < count() || k % engine_.width != 0; ++k)
      engine_.scalar(k, Level) = rounding_level(options_.tolerance);
    for (int round = 0; round < 2 && has(Ending::Open); ++round) {
      iterate(should_stop);
      give_up_open_ones();
      if (has(Ending::Near)) probe();
    }
    give_up_open_ones();
    choose(Ending::Solved);
  }

 private:
  struct Scenario {
    StoppingRule stopping;
    Contraction contraction;
    double correction = infinity;
  };

  int count() const { return static_cast<int>(steps_.size()); }
  bool is_open(int k) const { return steps_[k].ending == Ending::Open; }
  bool is_near(int k) const { return steps_[k].ending == Ending::Near; }
  bool has(Ending ending) const { return std::ranges::count(steps_, ending, &Step::ending) > 0; }
  void choose(Ending ending) {
    engine_.choose([&](int k) { return steps_[k].ending == ending; });
  }

  double end(int k, Ending ending) {
    steps_[k].ending = ending;
    return 0;
  }

  void give_up_open_ones() {
    for (int k = 0; k < count(); ++k) {
      if (is_open(k)) end(k, Ending::Hard);
    }
  }

  void iterate(FunctionRef<bool()> should_stop) {
    const int limit = std::min(most_iterations, options_.max_iterations);
    choose(Ending::Open);
    is_fresh_ = true;
    for (int step = 0; step <= limit && !should_stop(); ++step) {
      engine_.evaluate(is_fresh_);
      engine_.run(is_fresh_ ? Factor : MeasureNorm);
      engine_.run(Correct);
      // Most need only their first factors, and the probe shows whether those were sound.
      is_checked_ = is_fresh_ && factorizations_++ > 0;
      if (is_fresh_) weigh();
      if (is_checked_) engine_.run(CheckSolve);
      wants_fresh_ = false;
      bool takes_step = false;
      for (int k = 0; k < count(); ++k) {
        engine_.scalar(k, Length) = is_open(k) ? advise(k) : 0;
        takes_step = takes_step || engine_.scalar(k, Length) != 0;
      }
      const auto steps_on = [&](int k) { return engine_.scalar(k, Length) != 0; };
      if (!takes_step) return;
      engine_.choose(steps_on);
      engine_.run(Advance);
      if (!has(Ending::Open)) return;
      is_fresh_ = wants_fresh_;
    }
  }

  Errors errors_of(int k) {
    const auto item = [&](Scalar which) { return engine_.scalar(k, which); };
    return {item(WorstResidual), item(WorstCorrection), item(WorstUnsettled), item(StrictResidual)};
  }

  // In a fine sweep most predictions go straight to the probe, which needs no weights.
  void weigh() {
    bool is_needed = is_checked_;
    for (int k = 0; k < count(); ++k) {
      if (!is_open(k)) continue;
      is_needed = is_needed || !StoppingRule::is_ripe(errors_of(k), options_);
      engine_.scalar(k, Norm) = engine_.scalar(k, WorstResidual) = 0;
    }
    if (is_needed) engine_.run(Weigh);
  }

  bool has_changed_sign(int k) {
    const bool is_odd = static_cast<long>(engine_.scalar(k, NegativePivots)) % 2 != 0;
    return (is_odd ? -1 : 1) * plan_.elimination.order_sign * steps_[k].from->sign < 0;
  }

  // Returns 1 to take the step, or 0.
  double advise(int k) {
    const auto item = [&](Scalar which) { return engine_.scalar(k, which); };
    if (!std::isfinite(item(Norm) + item(WorstResidual))) return end(k, Ending::Hard);
    if (!std::isfinite(item(WorstCorrection)) ||
        (is_checked_ && !has_small_backward_error(engine_, k)))
      return end(k, Ending::PoorPivots);
    Scenario& scenario = scenarios_[k];
    const Errors errors = errors_of(k);
    if (has_changed_sign(k) || !scenario.contraction.holds_after(errors, options_))
      return end(k, Ending::Hard);
    const double previous = std::exchange(scenario.correction, errors.correction);
    if (std::isinf(previous)) {
      steps_[k].prediction_error =
          worse(errors.strict / options_.tolerance, errors.correction / options_.step_tolerance);
    }
    // A stop on the way needs no verdict, and no more digits than the follower's points have.
    if (steps_[k].row == Step::no_row &&
        (std::isfinite(previous) || errors.correction <= options_.step_tolerance)) {
      end(k, Ending::Solved);
      return 1;
    }
    if (leaves_more_than_rounding(errors, previous)) {
      wants_fresh_ = wants_fresh_ || !serves_again(k, errors, previous);
      return 1;
    }
    switch (scenario.stopping.advise(errors, item(Norm), true, options_)) {
      case StoppingRule::Advice::Probe: return end(k, Ending::Near);
      case StoppingRule::Advice::Stop: return end(k, Ending::Hard);
      case StoppingRule::Advice::GoOn: break;
    }
    wants_fresh_ = wants_fresh_ || !serves_again(k, errors, previous);
    return 1;
  }

  // Whether the next step can do without new factors.
  bool serves_again(int k, const Errors& errors, double previous) const {
    return steps_[k].row != Step::no_row &&
           std::max(errors.strict, errors.correction) <= small_error &&
           (is_fresh_ || errors.correction < 0.01 * previous);
  }

  // Old factors take off only a part of the residuals, and the probe would find the rest.
  bool leaves_more_than_rounding(const Errors& errors, double previous) const {
    const double level = rounding_level(options_.tolerance);
    return !is_fresh_ && StoppingRule::is_ripe(errors, options_) && errors.strict > level &&
           errors.strict * errors.correction > 0.05 * level * previous;
  }

  // As the driver does it. A solved scenario that shares a tile keeps its point.
  void probe() {
    choose(Ending::Near);
    for (int k = 0; k < count(); ++k) engine_.scalar(k, Length) = is_near(k) ? 1 : 0;
    engine_.run(AimProbe);
    engine_.evaluate(false);
    engine_.run(MeasureProbe);
    for (int k = 0; k < count(); ++k) {
      if (!is_near(k)) continue;
      end(k, Proposal{.doubt = engine_.scalar(k, Doubt)}.is_confirmed() ? Ending::Solved
                                                                        : Ending::Open);
    }
    engine_.run(LeaveProbe);
  }

  Engine& engine_;
  const Plan& plan_;
  const Options& options_;
  std::span<Step> steps_;
  std::vector<Scenario> scenarios_;
  bool is_fresh_ = true;  // Whether this iteration has factors of its own point.
  bool wants_fresh_ = false;
  bool is_checked_ = false;  // Whether its solve has had its backward error measured.
  int factorizations_ = 0;
};

}  // namespace

bool has_small_backward_error(Engine& engine, int scenario) {
  constexpr double largest_error = 1e-9;
  const double right_side = engine.scalar(scenario, LargestRightSide);
  const double solution = engine.scalar(scenario, WorstCorrection);
  return linear::least_pivot_ratio * solution <= right_side &&
         engine.scalar(scenario, LargestRemainder) <= largest_error * (right_side + solution);
}

void run_in_lockstep(Engine& engine, const Plan& plan, std::span<Step> steps,
                     const Options& options, FunctionRef<bool()> should_stop) {
  Lockstep(engine, plan, steps, options).run(should_stop);
}

}  // namespace qrcuda::parametric
