#include "solver/job.hpp"

#include <algorithm>
#include <utility>

#include "kernels/host_stepper.hpp"

namespace qrcuda {
namespace {

bool has_callback_on_intermediates(const Batch& batch) {
  return std::ranges::any_of(batch.groups, [&](const Group& group) {
    return batch.system->forms[group.form].callback &&
           std::ranges::any_of(group.variables,
                               [&](Index v) { return v < batch.size() && batch.assigned[v] != 0; });
  });
}

}  // namespace

Job::Job(std::vector<Index> of, const Schedule& schedule, BatchPacker& packer, bool is_large)
    : blocks(std::move(of)),
      batch(packer.pack(schedule, blocks)),
      is_tied_to_host(is_large && has_callback_on_intermediates(batch)),
      suits_gpu(is_large && !is_tied_to_host) {}

Job::Result Job::run(Workspace& work, cpu::CpuBackend& cpu, Placement& placement) {
  const Stopwatch clock;
  box_ = work.box_of(batch);
  Result result;
  try {
    result = iterate(work, cpu, placement);
  } catch (const gpu::Error& error) {
    placement.abandon(error.what());
    result = iterate(work, cpu, placement);
  }
  result.seconds = clock.seconds();
  return result;
}

Job::Result Job::iterate(Workspace& work, cpu::CpuBackend& cpu, Placement& placement) {
  Result result;
  Side* side = &choose_side(work, cpu, placement);
  side->stepper->start(work.point_of(batch));
  Stopwatch lap;
  double counted_seconds = 0;
  const auto after_iteration = [&]() -> Stepper* {
    side->iteration_seconds = std::min(side->iteration_seconds, lap.seconds());
    if (side == &on_gpu_) {
      ++gpu_iterations_;
    } else if (suits_gpu) {
      const double seconds = gpu::savable_seconds(side->stepper->effort());
      placement.add_missed_seconds(seconds - std::exchange(counted_seconds, seconds));
    }
    Side* next = &choose_side(work, cpu, placement);
    if (next != side) {
      result.effort += side->stepper->effort();
      next->stepper->start(side->stepper->point());
      side = next;
      counted_seconds = 0;
    }
    if (work.shows_values()) work.store(batch, side->stepper->point());
    lap = {};
    return side->stepper.get();
  };
  result.newton = run_newton(
      *side->stepper, work,
      {work.options.search_memory(), work.options.max_iterations, work.options.effort > 0},
      after_iteration);
  work.store(batch, side->stepper->point());
  result.effort += side->stepper->effort();
  result.ended_on_gpu = side == &on_gpu_;
  if (result.ended_on_gpu) result.rows_left_to_cpu = rows_left_to_cpu();
  return result;
}

// Under `auto` a GPU that is ready gets a trial, and then the faster side keeps the job.
Job::Side& Job::choose_side(const Workspace& work, cpu::CpuBackend& cpu, Placement& placement) {
  constexpr int trial_iterations = 3;  // The first one includes the analysis.
  const Options& options = work.options;
  if (auto device = suits_gpu ? placement.gpu() : nullptr; device != device_) {
    on_gpu_ = {};
    gpu_iterations_ = 0;
    device_ = std::move(device);
  }
  if (device_ && (options.backend == BackendChoice::Cuda || gpu_iterations_ < trial_iterations ||
                  on_gpu_.iteration_seconds <= on_cpu_.iteration_seconds)) {
    if (!on_gpu_.stepper) on_gpu_.stepper = device_->make_stepper(batch, box_, options.stepping());
    return on_gpu_;
  }
  if (!on_cpu_.stepper) {
    auto stepper = std::make_unique<HostStepper>(batch, box_, cpu, options.stepping());
    stepper->linear.borrow_solver(cpu.solvers());
    on_cpu_.stepper = std::move(stepper);
  }
  return on_cpu_;
}

Index Job::rows_left_to_cpu() const {
  Index rows = 0;
  for (const Group& group : batch.groups) {
    if (!device_->runs_on_device(group.form)) rows += group.count();
  }
  return rows;
}

}  // namespace qrcuda
