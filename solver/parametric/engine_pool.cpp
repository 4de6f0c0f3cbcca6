#include "solver/parametric/engine_pool.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace qrcuda::parametric {
namespace {

// Estimated from columns; what starting CUDA and compiling take is the bar.
bool is_worth_a_gpu(const Study& study, int threads) {
  constexpr double seconds_per_entry = 2e-8, seconds_to_start = 1, seconds_per_form = 0.1;
  constexpr size_t most_forms = 100;  // More are a network's, which are compiled as their terms.
  const size_t forms = std::min(study.downstream.batch.groups.size(), most_forms);
  return seconds_per_entry * study.downstream.batch.entry_count() *
             double(study.request.scenario_count) / threads >
         seconds_to_start + seconds_per_form * double(forms);
}

}  // namespace

EnginePool::EnginePool(Study& study, cpu::CpuBackend& cpu, std::vector<std::string>& notes)
    : study_(study),
      cpu_(cpu),
      notes_(notes),
      threads_(study.request.options.thread_count()),
      plan_(study.downstream.batch, study.box) {
  const BackendChoice choice = study.request.options.backend;
  if (choice == BackendChoice::Cpu ||
      (choice == BackendChoice::Auto && !is_worth_a_gpu(study, threads_)))
    return;
  try {
    start_gpu();
  } catch (const gpu::Error& error) {
    if (choice == BackendChoice::Cuda) throw;
    notes_.push_back(fmt::format("The GPU is not used: {}.", error.what()));
  }
}

void EnginePool::start_gpu() {
  gpu::Settings settings = study_.request.options.gpu_settings();
  settings.least_instances = 1;
  settings.local_rank = study_.request.local_rank;
  settings.local_ranks = study_.request.local_ranks;
  device_ = gpu::load_module().open(study_.system, settings, false);
  if (std::ranges::any_of(plan_.batch.groups,
                          [&](const Group& g) { return !device_->runs_on_device(g.form); })) {
    leave_gpu("the model has rows that only the CPU can evaluate");
  }
}

void EnginePool::leave_gpu(std::string_view reason) {
  notes_.push_back(fmt::format("The CPU took over from the GPU: {}.", reason));
  drop_engines();
  device_.reset();
}

void EnginePool::drop_engines() {
  earlier_work_ = work();
  engines_.clear();
}

scenarios::Work EnginePool::work() const {
  scenarios::Work all = earlier_work_;
  for (const auto& engine : engines_) all += engine->work;
  return all;
}

void EnginePool::use(scenarios::Elimination elimination) {
  drop_engines();
  plan_.elimination = std::move(elimination);
  try {
    make_engines();
  } catch (const gpu::Error& error) {
    leave_gpu(error.what());
    make_engines();
  }
}

void EnginePool::make_engines() {
  constexpr std::int64_t most_on_gpu = 1 << 20;  // An engine takes what fills its card.
  constexpr size_t most_cpu_bytes = size_t{4} << 30;
  if (device_) {
    const int gpu_engines = study_.request.options.gpu_streams;
    const std::int64_t all = study_.request.scenario_count;
    const auto share =
        static_cast<int>(all > 0 ? std::min(most_on_gpu, all / gpu_engines + 1) : most_on_gpu);
    for (int k = 0; k < gpu_engines; ++k) {
      engines_.push_back(
          device_->make_scenario_engine(plan_, k == 0 ? share : engines_[0]->capacity));
    }
    return;
  }
  if (!passes_) passes_.emplace(plan_, cpu_.tapes());
  const size_t bytes = sizeof(double) * cpu::scenario_width * plan_.elimination.slot_count;
  for (size_t k = 0; k < std::clamp<size_t>(most_cpu_bytes / bytes, 1, threads_); ++k) {
    engines_.push_back(cpu::make_scenario_engine(plan_, *passes_));
  }
}

int EnginePool::chunk() const {
  if (device_ && is_ready()) return static_cast<int>(engines_.size()) * engines_.back()->capacity;
  // Some hundredths of a second, so that handing over costs little and a kill loses little.
  constexpr int entries_per_thread = 800'000;
  const int tiles = std::clamp(entries_per_thread / (plan_.batch.entry_count() + 1), 1, 128);
  return threads_ * tiles * cpu::scenario_width;
}

std::vector<Ending> EnginePool::solve(const Scenarios& scenarios) {
  try {
    return share_out(scenarios);
  } catch (const gpu::Error& error) {
    leave_gpu(error.what());
    make_engines();
    return share_out(scenarios);
  }
}

// Neighbours stay with one engine, whose last results are then the best starts for its next.
std::vector<Ending> EnginePool::share_out(const Scenarios& scenarios) {
  std::vector<Ending> endings(scenarios.count(), Ending::Hard);
  const size_t width = engines_.front()->width;
  const size_t share =
      ((endings.size() + width - 1) / width + engines_.size() - 1) / engines_.size() * width;
  const size_t busy = (endings.size() + share - 1) / share;
  const Starts before = study_.starts;
  std::vector<Starts> starts(busy, before);
  parallel_for(busy, static_cast<int>(busy), [&](size_t k) {
    scenarios::Engine& engine = *engines_[k];
    const size_t last = std::min((k + 1) * share, endings.size());
    for (size_t first = k * share; first < last; first += engine.capacity) {
      const Scenarios own = scenarios.part(first, std::min<size_t>(engine.capacity, last - first));
      const bool more_follow = first + engine.capacity < last;
      std::ranges::copy(predict_and_correct(study_, starts[k], plan_, engine, own, more_follow),
                        endings.begin() + ptrdiff_t(first));
    }
  });
  for (const Starts& own : starts) study_.starts.merge(own, before);
  return endings;
}

}  // namespace qrcuda::parametric
