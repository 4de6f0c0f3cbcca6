#include "solver/levels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solver/rescue/rescuer.hpp"
#include "support/text.hpp"

namespace qrcuda {
namespace {

class LevelSolver {
 public:
  LevelSolver(Workspace& work, const Schedule& schedule, LevelPlans& plans, cpu::CpuBackend& cpu,
              Placement& placement, Report& report)
      : work_(work),
        schedule_(schedule),
        plans_(plans),
        cpu_(cpu),
        placement_(placement),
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
      if (!failures_.empty()) go_back(level);
    }
    report_.seconds.evaluate += effort_.evaluate_seconds + report_.single_equations.seconds;
    report_.seconds.factor += effort_.factor_seconds;
    report_.factorizations = effort_.factorizations;
    if (rank_deficient_ > 0) {
      report_.notes.push_back(fmt::format(
          "The Jacobian is singular at the solution in {}, so the solution may not be unique.",
          counted(rank_deficient_, "block")));
    }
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
      const bool overlaps = plan.large->suits_gpu && placement_.gpu() != nullptr;
      large = std::async(overlaps ? std::launch::async : std::launch::deferred, run_large);
    }
    if (!plan.singles.equations.empty()) solve_singles(plan.singles);
    if (plan.small) record(*plan.small, plan.small->run(work_, cpu_, placement_));
    if (plan.large) record(*plan.large, large.get());
    rescue_blocks();
  }

  // A long chain of tiny levels would cost more to keep than to sort again.
  LevelPlan& plan_for(Index level, LevelPlan& passing) {
    constexpr Index least_kept_rows = 16;
    const Index first = schedule_.level_start[level];
    const Index last = schedule_.level_start[level + 1];
    if (const auto kept = plans_.find(level); kept != plans_.end()) return kept->second;
    const bool keeps =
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
    const double seconds = clock.seconds();
    report_.single_equations.seconds += seconds;
    if (outcome_.runs.empty()) return;
    for (const SingleEquations::Equation& equation : list.equations) {
      outcome_.runs[equation.block] = {.place = Place::SingleOnCpu,
                                       .seconds = seconds / double(list.equations.size())};
    }
  }

  // After one block has failed for good the solve has, so the others are not worked on.
  void rescue_blocks() {
    if (failures_.empty()) return;
    const ScopedTimer timer(report_.seconds.rescue);
    size_t solved = 0;
    for (; solved < failures_.size(); ++solved) {
      const Failure& failure = failures_[solved];
      if (schedule_.size_of(failure.block) == 1) break;  // It has been searched already.
      const std::optional<rescue::Root> root = rescuer_.solve(failure);
      if (!root) break;
      if (root->is_rank_deficient) ++rank_deficient_;
      outcome_.rescues.push_back({failure.block, root->method});
    }
    failures_.erase(failures_.begin(), failures_.begin() + solved);
  }

  // Another root further up may be what the failing level needs.
  void go_back(Index level) {
    const std::vector<Failure> failures = failures_;
    const Report counts = report_;
    const ScopedTimer timer(report_.seconds.rescue);
    const auto rescues = outcome_.rescues;
    const std::optional<Index> changed = rescuer_.go_back(failures.front(), [&](Index block) {
      const auto next = std::ranges::upper_bound(schedule_.level_start, block);
      for (Index k = schedule_.block_start[*next];
           k < schedule_.block_start[schedule_.level_start[level + 1]]; ++k) {
        work_.values[schedule_.variables[k]] = work_.start[schedule_.variables[k]];
      }
      failures_.clear();
      outcome_.rescues = rescues;
      for (Index again = next - schedule_.level_start.begin(); again <= level && failures_.empty();
           ++again) {
        solve_level(again);
      }
      return failures_.empty();
    });
    report_ = counts;
    if (changed) {
      return outcome_.rescues.push_back(
          {*changed, "taking another root, which a later block needs"});
    }
    failures_ = failures;
    outcome_.rescues = rescues;
  }

  void record(const Job& job, const Job::Result& result) {
    const ScopedTimer timer(report_.seconds.check);
    for (size_t k = 0; k < job.blocks.size(); ++k) {
      const Index block = job.blocks[k];
      const Proposal& proposal = result.newton.proposals[k];
      const Verdict verdict =
          judge_.decide(schedule_.rows_of(block), schedule_.variables_of(block), proposal);
      if (!verdict.is_root) failures_.push_back({block, proposal.failure});
      if (verdict.is_root && verdict.is_singular) ++rank_deficient_;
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
  Report& report_;
  BatchPacker packer_;
  Judge judge_;
  SingleEquations singles_;
  rescue::Rescuer rescuer_;
  Outcome outcome_;
  std::vector<Failure> failures_;
  Effort effort_;
  Index rank_deficient_ = 0;
};

}  // namespace

Outcome solve_levels(Workspace& work, const Schedule& schedule, LevelPlans& plans,
                     cpu::CpuBackend& cpu, Placement& placement, Report& report) {
  return LevelSolver(work, schedule, plans, cpu, placement, report).run();
}

}  // namespace qrcuda
