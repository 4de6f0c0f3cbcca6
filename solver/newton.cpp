#include "solver/newton.hpp"

#include <algorithm>
#include <utility>

#include "solver/convergence.hpp"

namespace qrcuda {
namespace {

constexpr double armijo_fraction = 1e-4;
constexpr int most_halvings = 32;

class Newton {
 public:
  Newton(Stepper& stepper, Workspace& work)
      : stepper_(&stepper),
        work_(work),
        options_(work.options),
        count_(stepper.block_count()),
        active_(count_, 1),
        directions_(count_),
        goals_(count_),
        choices_(count_),
        tests_(count_),
        memory_(options_.line_search == LineSearch::Monotone ? 1 : options_.memory),
        norms_(size_t(count_) * memory_, 0),
        result_{std::vector<Status>(count_, Status::Converged), std::vector<int>(count_)} {}

  NewtonResult run(FunctionRef<Stepper*()> after_iteration) && {
    for (int last_iteration = options_.max_iterations;; ++result_.iterations) {
      stepper_->find_directions(active_, directions_);
      work_.report_iteration(result_.iterations + 1, worst_residual(), stepper_->is_on_gpu());
      for_active([&](Index block) { test(block); });
      if (result_.iterations >= last_iteration) stop_all(Status::IterationLimit);
      if (const std::optional<Status> reason = work_.stop_reason()) stop_all(*reason);
      search();
      if (!any(active_)) break;
      if (Stepper* next = after_iteration()) {
        if (std::exchange(stepper_, next) != next) last_move_ = result_.iterations + 1;
      } else {
        last_iteration = 0;
      }
    }
    polish();
    return std::move(result_);
  }

 private:
  static bool any(const Flags& flags) { return std::ranges::find(flags, 1) != flags.end(); }

  template <class Action>
  void for_active(const Action& action) {
    for (Index block = 0; block < count_; ++block) {
      if (active_[block] != 0) action(block);
    }
  }

  double worst_residual() {
    double worst = 0;
    for_active(
        [&](Index block) { worst = std::max(worst, directions_[block].fit.errors.residual); });
    return worst;
  }

  void finish(Index block, Status status) {
    active_[block] = 0;
    result_.statuses[block] = status;
    result_.steps[block] = result_.iterations;
    if (status == Status::Converged && directions_[block].quality != linear::Quality::Exact) {
      ++result_.rank_deficient;
    }
  }

  void give_up(Index block, Status status) {
    finish(block, tests_[block].is_acceptable() ? Status::Converged : status);
  }

  void stop_all(Status status) {
    for_active([&](Index block) { give_up(block, status); });
  }

  void test(Index block) {
    const Direction& direction = directions_[block];
    if (!direction.fit.defined) return finish(block, Status::EvaluationError);
    // Without a correction to judge by, only a residual at rounding level is proof of a root.
    if (direction.quality == linear::Quality::Singular) {
      return finish(block, direction.fit.errors.residual <= 1e-15 ? Status::Converged
                                                                  : Status::SingularJacobian);
    }
    switch (tests_[block].judge(direction.fit.errors, direction.fit.norm, options_)) {
      case ConvergenceTest::Verdict::Converged: return finish(block, Status::Converged);
      case ConvergenceTest::Verdict::Runaway: return finish(block, Status::Stalled);
      case ConvergenceTest::Verdict::GoOn: break;
    }
    if (!(direction.decrease > 1e-10 * direction.fit.norm)) {
      give_up(block, Status::SingularJacobian);
    }
  }

  // With a memory above 1 this is the condition of Grippo, Lampariello and Lucidi.
  StepGoal goal_of(Index block) {
    const std::span<double> recent = std::span(norms_).subspan(size_t(block) * memory_, memory_);
    recent[result_.iterations % memory_] = directions_[block].fit.norm;
    return {std::ranges::max(recent), 2 * armijo_fraction * directions_[block].decrease};
  }

  void search() {
    for_active([&](Index block) { goals_[block] = goal_of(block); });
    Flags searching = active_;
    Round round{0, stepper_->round_size(), options_.candidate == CandidateChoice::LowestNorm};
    for (; round.first < most_halvings && any(searching); round.first += round.count) {
      stepper_->try_steps(searching, round, goals_, choices_);
      for_active([&](Index block) {
        if (choices_[block].halvings >= 0) searching[block] = 0;
      });
    }
    for_active([&](Index block) {
      if (searching[block] != 0) give_up(block, Status::Stalled);
    });
  }

  // The last correction is at hand, and usually brings a root to full precision.
  void polish() {
    Flags wanted(count_, 0);
    for (Index block = 0; block < count_; ++block) {
      const Fit& fit = directions_[block].fit;
      goals_[block] = {fit.norm, 0};
      if (result_.statuses[block] == Status::Converged && fit.errors.correction > 1e-15 &&
          fit.errors.correction <= options_.step_tolerance && result_.steps[block] >= last_move_) {
        wanted[block] = 1;
      }
    }
    if (any(wanted)) stepper_->try_steps(wanted, {}, goals_, choices_);
  }

  Stepper* stepper_;
  Workspace& work_;
  const Options& options_;
  Index count_;
  Flags active_;
  std::vector<Direction> directions_;
  std::vector<StepGoal> goals_;
  std::vector<StepChoice> choices_;
  std::vector<ConvergenceTest> tests_;
  int memory_;
  std::vector<double> norms_;  // The latest `memory_` of each block.
  NewtonResult result_;
  int last_move_ = 0;  // The corrections of earlier iterations were left with another stepper.
};

}  // namespace

NewtonResult run_newton(Stepper& stepper, Workspace& work,
                        FunctionRef<Stepper*()> after_iteration) {
  return Newton(stepper, work).run(after_iteration);
}

}  // namespace qrcuda
