#include "solver/blocks/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "solver/rescue/backtracking.hpp"

namespace qrcuda {
namespace {

class LevelSolver {
 public:
  LevelSolver(Workspace& work, const Schedule& schedule, LevelPlans& plans, cpu::CpuBackend& cpu,
              Placement& placement, FindViolated find_violated, Report& report)
      : work_(work),
        schedule_(schedule),
        plans_(plans),
        cpu_(cpu),
        placement_(placement),
        find_violated_(find_violated),
        report_(report),
        packer_(work.system),
        judge_(work, cpu),
        singles_(work, schedule, cpu.tapes(), judge_),
        rescuer_(work, schedule, packer_, cpu, judge_) {
    if (work.options.lists_blocks) outcome_.runs.resize(schedule.block_count());
  }

  Outcome run() && {
    for (Index level = 0; level < schedule_.level_count() && failures_.empty(); ++level) {
      const Index first = schedule_.level_start[level];
      if (const std::optional<Status> reason = work_.stop_reason()) {
        failures_ = {{first, *reason}};
        break;
      }
      work_.report_solved(schedule_.block_start[first]);
      solve_level(level);
      if (!failures_.empty() && !was_cut_short(failures_.front()) && !work_.options.must_contract)
        go_back(level);
    }
    if (failures_.empty()) violated_ = find_violated_();
    if (!violated_.empty()) go_back(schedule_.level_count());
    if (work_.options.roots > 1 && failures_.empty() && violated_.empty()) list_roots();
    report_.seconds.evaluate += effort_.evaluate_seconds + report_.single_equations.seconds;
    report_.seconds.factor += effort_.factor_seconds;
    report_.effort_spent = rescuer_.effort_spent();
    report_.factorizations = effort_.factorizations;
    report_.notes.insert(report_.notes.end(), effort_.notes.begin(), effort_.notes.end());
    for (const Failure& failure : failures_) {
      if (!outcome_.runs.empty()) outcome_.runs[failure.block].status = failure.status;
    }
    outcome_.failures = std::move(failures_);
    return std::move(outcome_);
  }

 private:
  // The CPU takes the small blocks while the GPU, if there is one, is busy with the large.
  void solve_level(Index level) {
    LevelPlan passing;
    LevelPlan& plan = plan_for(level, passing);
    const auto run_large = [&] { return plan.large->run(work_, cpu_, placement_); };
    std::future<Job::Result> large;
    if (plan.large) {
      const bool overlaps =
          plan.large->suits_gpu && placement_.gpu() != nullptr && !work_.shows_values();
      large = std::async(overlaps ? std::launch::async : std::launch::deferred, run_large);
    }
    if (!plan.singles.equations.empty()) solve_singles(plan.singles);
    if (plan.small) record(*plan.small, plan.small->run(work_, cpu_, placement_));
    if (plan.large) record(*plan.large, large.get());
    rescue_blocks();
  }

  // A long chain of tiny levels would cost more to keep than to sort again.
  LevelPlan& plan_for(Index level, LevelPlan& passing) {
    constexpr Index least_kept_rows = 16, short_chain = 100;
    const Index first = schedule_.level_start[level];
    const Index last = schedule_.level_start[level + 1];
    if (const auto kept = plans_.find(level); kept != plans_.end()) return kept->second;
    const bool keeps =
        schedule_.level_count() <= short_chain ||
        schedule_.block_start[last] - schedule_.block_start[first] >= least_kept_rows;
    LevelPlan& plan = keeps ? plans_[level] : passing;
    sort_blocks(first, last, plan);
    return plan;
  }

  void sort_blocks(Index first, Index last, LevelPlan& plan) {
    std::vector<Index> single;
    std::vector<Index> small;
    std::vector<Index> large;
    Index small_rows = 0;
    for (Index block = first; block < last; ++block) {
      const Index size = schedule_.size_of(block);
      if (size == 1) {
        single.push_back(block);
      } else if (size >= placement_.least_block()) {
        large.push_back(block);
      } else {
        small.push_back(block);
        small_rows += size;
      }
    }
    if (small_rows >= placement_.least_crowd()) {
      large.insert(large.end(), small.begin(), small.end());
      small.clear();
    }
    plan.singles = singles_.prepare(single);
    if (!small.empty()) plan.small.emplace(std::move(small), schedule_, packer_, false);
    if (!large.empty()) plan.large.emplace(std::move(large), schedule_, packer_, true);
  }

  void solve_singles(SingleEquations::List& list) {
    const Stopwatch clock;
    singles_.solve(list, report_, failures_);
    for (const SingleEquations::Equation& equation : list.equations) {
      if (equation.outcome == SingleEquations::Outcome::Iterated &&
          work_.values[equation.variable] == 0)
        review(equation.block, false, false);
    }
    const double seconds = clock.seconds();
    report_.single_equations.seconds += seconds;
    if (outcome_.runs.empty()) return;
    for (const SingleEquations::Equation& equation : list.equations) {
      outcome_.runs[equation.block] = {.place = Place::SingleOnCpu,
                                       .seconds = seconds / double(list.equations.size())};
    }
  }

  // Whoever sets so low a limit wants to stop at it.
  bool was_cut_short(const Failure& failure) const {
    return failure.status == Status::IterationLimit &&
           work_.options.max_iterations < stall_iterations;
  }

  // After one block has failed for good the solve has, so the others are not worked on.
  void rescue_blocks() {
    if (failures_.empty()) return;
    const ScopedTimer timer(report_.seconds.rescue);
    size_t solved = 0;
    for (; solved < failures_.size(); ++solved) {
      Failure& failure = failures_[solved];
      if (schedule_.size_of(failure.block) == 1) break;  // It has been searched already.
      if (was_cut_short(failure)) break;
      const std::optional<rescue::Root> root = rescuer_.solve(
          {&failure.block, 1}, is_going_back_ ? 0.1 : 0.8, failure.may_have_left_basin);
      if (!root && !is_going_back_) rescuer_.look_beyond_bounds(failure);
      if (!root) break;
      review(failure.block, false, root->is_rank_deficient, root->method);
    }
    failures_.erase(failures_.begin(), failures_.begin() + solved);
  }

  void review(Index block, bool may_have_left_basin, bool is_singular,
              const std::string& method = "") {
    // A block that has kept its root since going back has had its review.
    rescue::Review review = is_going_back_ && outcome_.reviews.contains(block)
                                ? rescue::Review{.is_singular = is_singular}
                                : rescuer_.review(block, may_have_left_basin, is_singular);
    if (review.method.empty()) review.method = method;
    if (!review.method.empty()) sign_of(block) = 0;
    if (!review.method.empty() || review.is_singular || !review.trivial_variables.empty())
      outcome_.reviews.try_emplace(block, std::move(review));
  }

  std::int8_t& sign_of(Index block) { return work_.signs[schedule_.variables_of(block).front()]; }

  // One row for each failed block, or the violated equations.
  std::vector<Index> faults() const {
    std::vector<Index> rows = violated_;
    for (const Failure& failure : failures_)
      rows.push_back(schedule_.rows_of(failure.block).front());
    return rows;
  }

  // After the last level comes the check for violations.
  void solve_again(Index first, Index last) {
    failures_.clear();
    violated_.clear();
    for (Index level = first; level <= last && failures_.empty(); ++level) {
      if (level < schedule_.level_count())
        solve_level(level);
      else
        violated_ = find_violated_();
    }
  }

  // Other roots further up may be what this level needs. Its faults are mended one at a time.
  void go_back(Index level) {
    const Report counts = report_;
    const Stopwatch clock;
    rescue::Backtracker backtracker(work_, schedule_, rescuer_);
    is_going_back_ = true;
    while (!faults().empty() && mend_first_fault(backtracker, level)) {
    }
    is_going_back_ = false;
    report_ = counts;
    report_.seconds.rescue += clock.seconds();
  }

  bool mend_first_fault(rescue::Backtracker& backtracker, Index level) {
    const auto before = std::tuple(failures_, violated_, outcome_.reviews);
    const std::vector<Index> known = faults();
    const std::set<Index> others(known.begin() + 1, known.end());
    const auto retry = [&](Index first) {
      outcome_.reviews = std::get<2>(before);
      solve_again(first, level);
      return std::ranges::all_of(faults(), [&](Index row) { return others.contains(row); });
    };
    const Index failed = failures_.empty() ? -1 : failures_.front().block;
    std::vector<Index> blocks = backtracker.blocks_behind(
        failed < 0 ? std::span(known).first(1) : schedule_.rows_of(failed), failed);
    const auto is_singular = [&](Index block) {
      return outcome_.reviews.contains(block) && outcome_.reviews[block].is_singular;
    };
    if (failed >= 0 && std::ranges::any_of(blocks, is_singular)) {
      std::vector<Index> all = blocks;
      all.push_back(failed);
      if (backtracker.try_together(all, retry)) {
        outcome_.reviews[failed].method = "solving it together with the singular blocks before it";
        return true;
      }
    }
    if (const std::optional<Index> changed = backtracker.try_other_roots(blocks, retry)) {
      outcome_.reviews[*changed] = {failed < 0
                                        ? "taking another root, as the first violates a condition"
                                        : "taking another root, which a later block needs"};
      return true;
    }
    std::tie(failures_, violated_, outcome_.reviews) = before;
    return false;
  }

  void list_roots() {
    const auto before = std::pair(report_, outcome_.reviews);
    is_going_back_ = true;
    outcome_.roots = rescue::Backtracker(work_, schedule_, rescuer_)
                         .list_roots(work_.options.roots, [&](Index first) {
                           solve_again(first, schedule_.level_count());
                           return faults().empty();
                         });
    std::tie(report_, outcome_.reviews) = before;
    failures_.clear();
  }

  void record(const Job& job, const Job::Result& result) {
    const ScopedTimer timer(report_.seconds.check);
    for (size_t k = 0; k < job.blocks.size(); ++k) {
      const Index block = job.blocks[k];
      const Proposal& proposal = result.newton.proposals[k];
      const Verdict verdict =
          judge_.decide(schedule_.rows_of(block), schedule_.variables_of(block), proposal);
      if (!verdict.is_root)
        failures_.push_back({.block = block,
                             .status = proposal.failure,
                             .may_have_left_basin = proposal.may_have_left_basin});
      sign_of(block) = static_cast<std::int8_t>(verdict.is_root ? proposal.sign : 0);
      if (verdict.is_root) review(block, proposal.may_have_left_basin, verdict.is_singular);
      if (outcome_.runs.empty()) continue;
      outcome_.runs[block] = {
          .place = result.ended_on_gpu ? Place::Gpu : Place::Cpu,
          .iterations = result.newton.steps[k],
          .seconds = result.seconds * schedule_.size_of(block) / job.batch.size()};
    }
    effort_ += result.effort;
    if (job.is_tied_to_host && placement_.gpu() != nullptr) {
      effort_.notes.emplace("Blocks that call imported functions ran on the CPU.");
    }

    report_.iterations += result.newton.iterations;
    report_.cpu_equations_in_gpu_blocks += result.rows_left_to_cpu;
    Share& share = result.ended_on_gpu ? report_.gpu_blocks : report_.cpu_blocks;
    share.blocks += job.batch.block_count();
    share.equations += static_cast<Index>(std::ranges::count_if(
        job.batch.rows, [&](Index row) { return !work_.system.is_definition(row); }));
    share.seconds += result.seconds;
    for (const Group& group : job.batch.groups) {
      report_.widest_group = std::max(report_.widest_group, group.count());
    }
  }

  Workspace& work_;
  const Schedule& schedule_;
  LevelPlans& plans_;
  cpu::CpuBackend& cpu_;
  Placement& placement_;
  FindViolated find_violated_;
  Report& report_;
  BatchPacker packer_;
  Judge judge_;
  SingleEquations singles_;
  rescue::Rescuer rescuer_;
  Outcome outcome_;
  std::vector<Failure> failures_;
  Effort effort_;
  std::vector<Index> violated_;
  bool is_going_back_ = false;
};

}  // namespace

Outcome solve_levels(Workspace& work, const Schedule& schedule, LevelPlans& plans,
                     cpu::CpuBackend& cpu, Placement& placement, FindViolated find_violated,
                     Report& report) {
  return LevelSolver(work, schedule, plans, cpu, placement, find_violated, report).run();
}

}  // namespace qrcuda
