#include "solver/newton/newton.hpp"

#include <algorithm>

#include "kernels/probe_rules.hpp"

namespace qrcuda {
namespace {

constexpr double armijo_fraction = 1e-4;
constexpr int most_halvings = 32;
constexpr StepGoal any_point{std::numeric_limits<double>::max(), 0};

// Rows are weighted afresh at each point, so norms compare only within a step. Their ratios are
// multiplied up, and a stall or a cycle is a product that reaches no new low.
class Headway {
 public:
  void note(double ratio) {
    level_ *= ratio;
    ++idle_;
    if (!(level_ > 0.5)) *this = {};
  }
  bool has_stalled() const { return idle_ >= stall_iterations; }

 private:
  double level_ = 1;  // Over the last low.
  int idle_ = 0;
};

// A block that was regular, and turns singular while still far from a root, has lost its way. Each
// further step would cost a QR factorization.
class RankLoss {
 public:
  bool note(bool is_regular, double correction, bool has_leapt) {
    was_regular_ = was_regular_ || is_regular;
    steps_ = was_regular_ && !is_regular && correction > 0.1 ? steps_ + 1 : 0;
    return steps_ >= (has_leapt ? 1 : 3);
  }

 private:
  bool was_regular_ = false;
  int steps_ = 0;
};

// A long step may cross into another root's basin. But if none is very long, and from the second
// on they are full and halve the correction, Newton's method was soon at home (Kantorovich).
class BasinTest {
 public:
  void note(double correction, int halvings) {
    const bool has_contracted = correction <= last_ / 2 || correction < 1e-3;
    if (!has_contracted || (steps_ > 0 && halvings > 0)) is_steady_ = false;
    longest_ = std::max(longest_, correction * step_length(halvings));
    last_ = correction;
    ++steps_;
  }
  bool has_failed() const { return steps_ > 5 && longest_ > (is_steady_ ? 10 : 1); }

 private:
  double longest_ = 0, last_ = infinity;  // In scales.
  int steps_ = 0;
  bool is_steady_ = true;
};

class Newton {
 public:
  Newton(Stepper& stepper, Workspace& work, NewtonRules rules)
      : stepper_(&stepper),
        work_(work),
        options_(work.options),
        rules_(rules),
        count_(stepper.block_count()),
        active_(count_, 1),
        directions_(count_),
        goals_(count_),
        choices_(count_),
        stopping_(count_),
        contractions_(count_),
        basin_tests_(count_),
        rank_losses_(count_),
        headway_(count_),
        norms_(size_t(count_) * rules.memory, 0),
        result_{std::vector<Proposal>(count_), std::vector<int>(count_)} {}

  NewtonResult run(FunctionRef<Stepper*()> after_iteration) && {
    for (;; ++result_.iterations) {
      stepper_->find_directions(active_, directions_);
      work_.report_iteration(result_.iterations + 1, worst_residual(), stepper_->is_on_gpu());
      probe(advise());
      if (result_.iterations >= rules_.most_iterations) stop_all(Status::IterationLimit);
      if (const std::optional<Status> reason = work_.stop_reason()) stop_all(*reason);
      search();
      if (!any(active_)) return std::move(result_);
      if (Stepper* next = after_iteration()) {
        stepper_ = next;
      } else {
        rules_.most_iterations = 0;
      }
    }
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

  void stop(Index block, Status failure) {
    const Fit& fit = directions_[block].fit;
    active_[block] = 0;
    result_.steps[block] = result_.iterations;
    result_.proposals[block].failure = failure;
    result_.proposals[block].may_have_left_basin = basin_tests_[block].has_failed();
    result_.proposals[block].is_near = fit.defined && StoppingRule::is_near(fit.errors, options_);
    result_.proposals[block].is_singular = directions_[block].quality != linear::Quality::Exact;
    if (!result_.proposals[block].is_singular)
      result_.proposals[block].sign = stepper_->determinant_sign(block);
  }

  void stop_all(Status failure) {
    for_active([&](Index block) { stop(block, failure); });
  }

  // A search without a step test strays too. Only Newton's own steps have a finite correction.
  bool watches_rank(const Fit& fit) const {
    return rules_.ends_stalls || (rules_.memory == 0 && fit.errors.correction < infinity);
  }

  // Stops the blocks that can go no further, and returns those to probe.
  Flags advise() {
    Flags to_probe(count_, 0);
    for_active([&](Index block) {
      const auto& [fit, quality, decrease] = directions_[block];
      if (!fit.defined) return stop(block, Status::EvaluationError);
      const bool is_regular = quality == linear::Quality::Exact;
      // Its factorization may have been abandoned.
      if (const std::optional<Status> reason = is_regular ? std::nullopt : work_.stop_reason())
        return stop(block, *reason);
      if (options_.must_contract && !contractions_[block].holds_after(fit.errors, options_))
        return stop(block, Status::Stalled);
      const auto advice = stopping_[block].advise(fit.errors, fit.norm, is_regular, options_);
      to_probe[block] = advice == StoppingRule::Advice::Probe ? 1 : 0;
      const bool is_lost =
          watches_rank(fit) && rank_losses_[block].note(is_regular, fit.errors.correction,
                                                        basin_tests_[block].has_failed());
      if (advice == StoppingRule::Advice::Stop || is_lost || headway_[block].has_stalled())
        return stop(block, Status::Stalled);
      if (!is_regular && !(decrease > 1e-10 * fit.norm)) stop(block, Status::SingularJacobian);
    });
    return to_probe;
  }

  // The verdict is about the point after the last correction, so a confirmed block takes it.
  void probe(Flags blocks) {
    if (!any(blocks)) return;
    std::vector<double> error_ratios(count_, infinity);
    stepper_->probe(blocks, rounding_level(options_.tolerance), error_ratios);
    for_active([&](Index block) {
      result_.proposals[block].error_ratio = error_ratios[block];
      if (result_.proposals[block].is_confirmed()) stop(block, Status::Stalled);
      if (active_[block] != 0) blocks[block] = 0;
      goals_[block] = any_point;
    });
    if (!any(blocks)) return;
    stepper_->try_steps(blocks, {}, goals_, choices_);
    // The correction may lead into a hole.
    for (Index block = 0; block < count_; ++block) {
      if (blocks[block] != 0 && choices_[block].halvings < 0)
        result_.proposals[block].error_ratio = infinity;
    }
  }

  // With a memory above 1 this is the condition of Grippo, Lampariello and Lucidi. Next to a root,
  // the rounding of the large rows hides what a step does for the small ones. A search that must
  // contract is judged by its corrections, as its residuals may well rise at first.
  StepGoal goal_of(Index block) {
    const auto& [fit, quality, decrease] = directions_[block];
    if (rules_.memory == 0 || options_.must_contract) return any_point;
    const auto recent = std::span(norms_).subspan(size_t(block) * rules_.memory, rules_.memory);
    recent[result_.iterations % rules_.memory] = fit.norm;
    const double noise = fit.errors.residual <= options_.tolerance ? 1e-26 : 0;
    return {std::ranges::max(recent) + noise, 2 * armijo_fraction * decrease};
  }

  void search() {
    for_active([&](Index block) { goals_[block] = goal_of(block); });
    Flags searching = active_;
    Round round{0, stepper_->round_size(),
                rules_.memory > 0 && options_.candidate == CandidateChoice::LowestNorm,
                options_.must_contract};
    for (; round.first < most_halvings && any(searching); round.first += round.count) {
      stepper_->try_steps(searching, round, goals_, choices_);
      for_active([&](Index block) {
        if (choices_[block].halvings >= 0) searching[block] = 0;
      });
    }
    for_active([&](Index block) {
      const Fit& fit = directions_[block].fit;
      if (searching[block] != 0 || (options_.must_contract && choices_[block].halvings > 0 &&
                                    fit.errors.correction > options_.step_tolerance))
        return stop(block, Status::Stalled);
      // A step that only the verdict asks for says nothing of the way here.
      if (!StoppingRule::meets_tolerances(fit.errors, options_))
        basin_tests_[block].note(fit.errors.correction, choices_[block].halvings);
      if (rules_.ends_stalls && fit.errors.residual > options_.tolerance)
        headway_[block].note(choices_[block].norm / fit.norm);
    });
  }

  Stepper* stepper_;
  Workspace& work_;
  const Options& options_;
  NewtonRules rules_;
  Index count_;
  Flags active_;
  std::vector<Direction> directions_;
  std::vector<StepGoal> goals_;
  std::vector<StepChoice> choices_;
  std::vector<StoppingRule> stopping_;
  std::vector<Contraction> contractions_;
  std::vector<BasinTest> basin_tests_;
  std::vector<RankLoss> rank_losses_;
  std::vector<Headway> headway_;
  std::vector<double> norms_;  // The latest of each block.
  NewtonResult result_;
};

}  // namespace

NewtonResult run_newton(Stepper& stepper, Workspace& work, NewtonRules rules,
                        FunctionRef<Stepper*()> after_iteration) {
  return Newton(stepper, work, rules).run(after_iteration);
}

}  // namespace qrcuda
