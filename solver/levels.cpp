#include "solver/levels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solver/newton.hpp"
#include "solver/rescue/rescuer.hpp"
#include "solver/single_equations.hpp"
#include "support/text.hpp"

namespace qrcuda {
namespace {

// Independent blocks of several equations, solved together.
struct Job {
  std::vector<Index> blocks;
  bool suits_gpu = false;
  Batch batch;

  NewtonResult result;
  Effort effort;
  const gpu::DeviceBackend* device = nullptr;  // Where it ended, if on a GPU.
  double seconds = 0;
};

class LevelSolver {
 public:
  LevelSolver(Workspace& work, const Schedule& schedule, cpu::CpuBackend& cpu, Placement& placement,
              Report& report)
      : work_(work),
        schedule_(schedule),
        cpu_(cpu),
        placement_(placement),
        report_(report),
        packer_(work.system, schedule),
        singles_(work, schedule, cpu.tapes()),
        rescuer_(work, schedule, packer_, cpu) {}

  Outcome run() && {
    for (Index level = 0; level < schedule_.level_count() && failures_.empty(); ++level) {
      const Index first = schedule_.level_start[level];
      if (const std::optional<Status> reason = work_.stop_reason()) return {{{first, *reason}}};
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
    outcome_.failures = std::move(failures_);
    return std::move(outcome_);
  }

 private:
  // The CPU takes the small blocks while the GPU, if there is one, is busy with the large.
  void solve_level(Index level) {
    Job small;
    Job large{.suits_gpu = true};
    sort_blocks(schedule_.level_start[level], schedule_.level_start[level + 1], small.blocks,
                large.blocks);
    for (Job* job : {&small, &large}) {
      if (!job->blocks.empty()) job->batch = packer_.pack(job->blocks);
    }
    const bool overlaps = !large.blocks.empty() && placement_.gpu() != nullptr;
    std::future<void> on_gpu;
    if (overlaps) on_gpu = std::async(std::launch::async, [&] { run_job(large); });
    if (!single_blocks_.empty()) {
      const ScopedTimer timer(report_.single_equations.seconds);
      singles_.solve(single_blocks_, report_, failures_);
    }
    run_job(small);
    overlaps ? on_gpu.get() : run_job(large);
    record(small);
    record(large);
    rescue_blocks();
  }

  void sort_blocks(Index first, Index last, std::vector<Index>& small, std::vector<Index>& large) {
    single_blocks_.clear();
    Index small_rows = 0;
    for (Index block = first; block < last; ++block) {
      const Index size = schedule_.size_of(block);
      if (size == 1) {
        single_blocks_.push_back(block);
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
  }

  void run_job(Job& job) {
    if (job.blocks.empty()) return;
    const ScopedTimer timer(job.seconds);
    try {
      iterate(job);
    } catch (const gpu::Error& error) {
      placement_.abandon(error.what());
      iterate(job);
    }
  }

  void iterate(Job& job) {
    const Box box = work_.box_of(job.batch);
    const int candidates = work_.options.candidates;
    gpu::DeviceBackend* device = job.suits_gpu ? placement_.gpu() : nullptr;
    Backend& backend = device != nullptr ? static_cast<Backend&>(*device) : cpu_;
    Stepper stepper(job.batch, box, backend.make_evaluator(job.batch, box, candidates),
                    work_.options.linear, work_.threads);
    stepper.set_point(work_.point_of(job.batch));
    double counted_seconds = 0;
    job.result = run_newton(stepper, work_, [&] {
      if (!job.suits_gpu || device != nullptr) return true;
      placement_.add_missed_seconds(stepper.evaluate_seconds() - counted_seconds);
      counted_seconds = stepper.evaluate_seconds();
      device = placement_.gpu();
      if (device != nullptr) stepper.move_to(device->make_evaluator(job.batch, box, candidates));
      return true;
    });
    work_.store(job.batch, stepper.point());
    job.effort = stepper.effort();
    job.device = device;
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

  void record(const Job& job) {
    if (job.blocks.empty()) return;
    for (size_t k = 0; k < job.blocks.size(); ++k) {
      const Status status = job.result.statuses[k];
      if (status != Status::Converged) failures_.push_back({job.blocks[k], status});
    }
    effort_ += job.effort;
    rank_deficient_ += job.result.rank_deficient;
    report_.iterations += job.result.iterations;
    Share& share = job.device != nullptr ? report_.gpu_blocks : report_.cpu_blocks;
    share.blocks += job.batch.block_count();
    share.equations += static_cast<Index>(std::ranges::count_if(
        job.batch.rows, [&](Index row) { return !work_.system.is_definition(row); }));
    share.seconds += job.seconds;
    for (const Group& group : job.batch.groups) {
      report_.widest_group = std::max(report_.widest_group, group.count());
      if (job.device != nullptr && !job.device->runs_on_device(group.form)) {
        report_.cpu_equations_in_gpu_blocks += group.count();
      }
    }
  }

  Workspace& work_;
  const Schedule& schedule_;
  cpu::CpuBackend& cpu_;
  Placement& placement_;
  Report& report_;
  BatchPacker packer_;
  SingleEquations singles_;
  rescue::Rescuer rescuer_;
  Outcome outcome_;
  std::vector<Index> single_blocks_;
  std::vector<Failure> failures_;
  Effort effort_;
  Index rank_deficient_ = 0;
};

}  // namespace

Outcome solve_levels(Workspace& work, const Schedule& schedule, cpu::CpuBackend& cpu,
                     Placement& placement, Report& report) {
  return LevelSolver(work, schedule, cpu, placement, report).run();
}

}  // namespace qrcuda
