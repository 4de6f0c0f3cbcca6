#include "solver/sweep/lockstep.hpp"

#include <algorithm>
#include <utility>

#include "solver/convergence.hpp"

namespace qrcuda::sweep {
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

  std::vector<Ending> run(FunctionRef<bool()> should_stop) && {
    const int limit = std::min(most_iterations, options_.max_iterations);
    for (int iteration = 0; iteration <= limit && has_open() && !should_stop(); ++iteration) {
      if (is_fresh_) {
        engine_.evaluate(true);
        engine_.run(Factor);
      }
      engine_.run(Correct);
      if (is_fresh_) engine_.run(CheckSolve);
      wants_fresh_ = false;
      for (int k = 0; k < count(); ++k) engine_.mail(k, Length) = is_open(k) ? judge(k) : 0;
      engine_.run(FirstTrial);
      engine_.choose([&](int k) { return is_open(k); });
      search();
      is_fresh_ = wants_fresh_;
    }
    std::ranges::replace(endings_, Ending::Open, Ending::Hard);
    engine_.choose([&](int k) { return endings_[k] == Ending::Solved; });
    return std::move(endings_);
  }

 private:
  struct Scenario {
    ConvergenceTest test;
    double norm = 0;
    double recent_norm = 0;  // The one before.
    double correction = infinity;
  };

  int count() const { return static_cast<int>(endings_.size()); }
  bool is_open(int k) const { return endings_[k] == Ending::Open; }
  bool has_open() const { return std::ranges::count(endings_, Ending::Open) > 0; }

  double end(int k, Ending ending) {
    endings_[k] = ending;
    return 0;
  }

  // Returns the length of the step to take. A solved scenario takes its last correction.
  double judge(int k) {
    const auto item = [&](Mail which) { return engine_.mail(k, which); };
    if (!std::isfinite(item(Norm) + item(WorstResidual))) return end(k, Ending::Hard);
    if (is_fresh_ && !has_small_backward_error(engine_, k)) return end(k, Ending::PoorPivots);
    Scenario& scenario = scenarios_[k];
    // Where even the rows of trace amounts hold, what still moves is a zero with rounding errors.
    const double unsettled = item(StrictResidual) <= options_.tolerance ? 0 : item(WorstUnsettled);
    const Errors errors{item(WorstResidual), item(WorstCorrection), unsettled};
    scenario.recent_norm = std::exchange(scenario.norm, item(Norm));
    const double previous = std::exchange(scenario.correction, errors.correction);
    // Old factors may end the search only if nothing is left to refine.
    if (is_fresh_ || errors.unsettled == 0) {
      const ConvergenceTest::Verdict verdict = scenario.test.judge(errors, item(Norm), options_);
      if (verdict == ConvergenceTest::Verdict::Runaway) return end(k, Ending::Hard);
      if (verdict == ConvergenceTest::Verdict::Converged &&
          errors.correction <= options_.step_tolerance) {
        endings_[k] = Ending::Solved;
        return 1;
      }
    }
    if (std::max(item(StrictResidual), errors.correction) > small_error ||
        (!is_fresh_ && !(errors.correction < 0.01 * previous))) {
      wants_fresh_ = true;
    }
    return 1;
  }

  // Nonmonotone, over two norms. Next to a root, rounding may keep the norm from falling.
  bool passes(int k) {
    const Scenario& scenario = scenarios_[k];
    const double limit = std::max(scenario.norm, scenario.recent_norm);
    return engine_.mail(k, Norm) <= limit * (1 - 1e-4 * engine_.mail(k, Length)) ||
           engine_.mail(k, WorstResidual) <= options_.tolerance;
  }

  void search() {
    for (int halvings = 0; has_open(); ++halvings) {
      engine_.evaluate(false);
      engine_.run(MeasureNorm);
      bool has_retry = false;
      for (int k = 0; k < count(); ++k) {
        if (!is_open(k) || passes(k)) continue;
        engine_.mail(k, Length) =
            halvings < most_halvings ? engine_.mail(k, Length) / 2 : end(k, Ending::Hard);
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
};

}  // namespace

bool has_small_backward_error(Engine& engine, int scenario) {
  constexpr double largest_error = 1e-9;
  const double right_side = engine.mail(scenario, LargestRightSide);
  const double solution = engine.mail(scenario, WorstCorrection);
  return linear::least_pivot_ratio * solution <= right_side &&
         engine.mail(scenario, LargestRemainder) <= largest_error * (right_side + solution);
}

std::vector<Ending> run_in_lockstep(Engine& engine, int count, const Options& options,
                                    FunctionRef<bool()> should_stop) {
  return Lockstep(engine, count, options).run(should_stop);
}

}  // namespace qrcuda::sweep
