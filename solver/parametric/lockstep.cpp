#include "solver/parametric/lockstep.hpp"

#include <algorithm>
#include <utility>

#include "kernels/probe_rules.hpp"
#include "solver/convergence.hpp"

namespace qrcuda::parametric {
namespace {

using namespace scenarios;

constexpr int most_iterations = 20;
constexpr int most_halvings = 8;
// After a step that removes errors below this, the factors and the sizes of the rows still serve.
constexpr double small_error = 1e-3;

class Lockstep {
 public:
  Lockstep(Engine& engine, int count, const Options& options)
      : engine_(engine), options_(options), endings_(count, Ending::Open), scenarios_(count) {}

  // A scenario whose probe leaves doubt gets one more round, with fresh factors.
  Corrections run(FunctionRef<bool()> should_stop) && {
    for (int k = 0; k < count() || k % engine_.width != 0; ++k)
      engine_.scalar(k, Level) = rounding_level(options_.tolerance);
    for (int round = 0; round < 2 && has(Ending::Open); ++round) {
      iterate(should_stop);
      std::ranges::replace(endings_, Ending::Open, Ending::Hard);
      if (has(Ending::Near)) probe();
    }
    std::ranges::replace(endings_, Ending::Open, Ending::Hard);
    choose(Ending::Solved);
    return {std::move(endings_), worst_error_};
  }

 private:
  struct Scenario {
    StoppingRule stopping;

    double norm = 0;
    double recent_norm = 0;  // The one before.
    double correction = infinity;
  };

  int count() const { return static_cast<int>(endings_.size()); }
  bool is_open(int k) const { return endings_[k] == Ending::Open; }
  bool has(Ending ending) const { return std::ranges::count(endings_, ending) > 0; }
  void choose(Ending ending) {
    engine_.choose([&](int k) { return endings_[k] == ending; });
  }

  double end(int k, Ending ending) {
    endings_[k] = ending;
    return 0;
  }

  void iterate(FunctionRef<bool()> should_stop) {
    const int limit = std::min(most_iterations, options_.max_iterations);
    choose(Ending::Open);
    is_fresh_ = true;
    for (int step = 0; step <= limit && has(Ending::Open) && !should_stop(); ++step) {
      if (is_fresh_) {
        engine_.evaluate(true);
        engine_.run(Factor);
      }
      engine_.run(Correct);
      // Most need only their first factors, and the probe shows whether those were sound.
      is_checked_ = is_fresh_ && factorizations_++ > 0;
      if (is_fresh_) weigh();
      if (is_checked_) engine_.run(CheckSolve);
      wants_fresh_ = false;
      for (int k = 0; k < count(); ++k) engine_.scalar(k, Length) = is_open(k) ? advise(k) : 0;
      if (!has(Ending::Open)) return;
      choose(Ending::Open);
      engine_.run(FirstTrial);
      search();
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

  // Returns the length of the step to take.
  double advise(int k) {
    const auto item = [&](Scalar which) { return engine_.scalar(k, which); };
    if (!std::isfinite(item(Norm) + item(WorstResidual))) return end(k, Ending::Hard);
    if (!std::isfinite(item(WorstCorrection)) ||
        (is_checked_ && !has_small_backward_error(engine_, k)))
      return end(k, Ending::PoorPivots);
    Scenario& scenario = scenarios_[k];
    const Errors errors = errors_of(k);
    scenario.recent_norm = std::exchange(scenario.norm, item(Norm));
    worst_error_ = worse(worst_error_, worse(errors.strict / options_.tolerance,
                                             errors.correction / options_.step_tolerance));
    const double previous = std::exchange(scenario.correction, errors.correction);
    switch (scenario.stopping.advise(errors, item(Norm), true, options_)) {
      case StoppingRule::Advice::Probe: return end(k, Ending::Near);
      case StoppingRule::Advice::Stop: return end(k, Ending::Hard);
      case StoppingRule::Advice::GoOn: break;
    }
    if (std::max(errors.strict, errors.correction) > small_error ||
        (!is_fresh_ && !(errors.correction < 0.01 * previous))) {
      wants_fresh_ = true;
    }
    return 1;
  }

  // As the driver does it. A solved scenario that shares a tile keeps its point.
  void probe() {
    choose(Ending::Near);
    for (int k = 0; k < count(); ++k)
      engine_.scalar(k, Length) = endings_[k] == Ending::Near ? 1 : 0;
    engine_.run(AimProbe);
    engine_.evaluate(false);
    engine_.run(MeasureProbe);
    for (int k = 0; k < count(); ++k) {
      if (endings_[k] != Ending::Near) continue;
      endings_[k] = Proposal{.doubt = engine_.scalar(k, Doubt)}.is_confirmed() ? Ending::Solved
                                                                               : Ending::Open;
    }
    engine_.run(LeaveProbe);
  }

  // Nonmonotone, over two norms. Next to a root, rounding may keep the norm from falling.
  bool passes(int k) {
    const Scenario& scenario = scenarios_[k];
    const double limit = std::max(scenario.norm, scenario.recent_norm);
    return engine_.scalar(k, Norm) <= limit * (1 - 1e-4 * engine_.scalar(k, Length)) ||
           engine_.scalar(k, WorstResidual) <= options_.tolerance;
  }

  void search() {
    for (int halvings = 0; has(Ending::Open); ++halvings) {
      engine_.evaluate(false);
      engine_.run(MeasureNorm);
      bool has_retry = false;
      for (int k = 0; k < count(); ++k) {
        if (!is_open(k) || passes(k)) continue;
        engine_.scalar(k, Length) =
            halvings < most_halvings ? engine_.scalar(k, Length) / 2 : end(k, Ending::Hard);
        has_retry = wants_fresh_ = true;
      }
      if (!has_retry) return;
      engine_.run(NextTrial);
    }
  }

  Engine& engine_;
  const Options& options_;
  std::vector<Ending> endings_;
  std::vector<Scenario> scenarios_;
  bool is_fresh_ = true;  // Whether this iteration has factors of its own point.
  bool wants_fresh_ = false;
  bool is_checked_ = false;  // Whether its solve has had its backward error measured.
  int factorizations_ = 0;
  double worst_error_ = 0;
};

}  // namespace

bool has_small_backward_error(Engine& engine, int scenario) {
  constexpr double largest_error = 1e-9;
  const double right_side = engine.scalar(scenario, LargestRightSide);
  const double solution = engine.scalar(scenario, WorstCorrection);
  return linear::least_pivot_ratio * solution <= right_side &&
         engine.scalar(scenario, LargestRemainder) <= largest_error * (right_side + solution);
}

Corrections run_in_lockstep(Engine& engine, int count, const Options& options,
                            FunctionRef<bool()> should_stop) {
  return Lockstep(engine, count, options).run(should_stop);
}

}  // namespace qrcuda::parametric
