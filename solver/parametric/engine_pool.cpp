#include "solver/parametric/engine_pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/probe_rules.hpp"
#include "solver/continuation/follower.hpp"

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
      notes_(notes),
      threads_(study.request.options.thread_count()),
      plan_(study.downstream.batch, study.box),
      passes_(plan_.batch, plan_.at, cpu.tapes()) {
  constexpr int most_turns = 24;
  const Options& options = study.request.options;
  plan_.rules = {options.tolerance, options.step_tolerance, rounding_level(options.tolerance),
                 continuation::longest_step, std::min(most_turns, options.max_iterations)};
  const BackendChoice choice = options.backend;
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
  launchers_.clear();
  engines_.clear();
}

scenarios::Work EnginePool::work() const {
  scenarios::Work all = earlier_work_;
  for (const auto& engine : engines_) all += engine->work;
  return all;
}

void EnginePool::use(scenarios::Elimination elimination) {
  drop_engines();
  plan_.use(std::move(elimination), is_on_gpu());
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
  } else {
    const size_t bytes =
        sizeof(double) * cpu::tile_width(plan_.batch) * plan_.elimination.slot_count;
    for (size_t k = 0; k < std::clamp<size_t>(most_cpu_bytes / bytes, 1, threads_); ++k)
      engines_.push_back(cpu::make_scenario_engine(plan_, passes_));
  }
  for (const auto& engine : engines_) launchers_.emplace_back(study_, plan_, *engine);
}

size_t EnginePool::lanes() const { return engines_.size() * engines_.back()->capacity; }

// Some tenths of a second. The first rounds of a chunk are narrow, and a kill loses it.
int EnginePool::chunk() const {
  constexpr std::int64_t entries_per_thread = 100'000'000, most_numbers = 1 << 26, launches = 8;
  const Request& request = study_.request;
  const auto numbers = std::int64_t(
      request.inputs.size() +
      request.outputs.size() * (1 + (request.wants_sensitivities ? request.inputs.size() : 0)));
  const std::int64_t least =
      device_ && is_ready() ? std::int64_t(lanes()) : std::int64_t{64} * threads_;
  const std::int64_t wanted =
      device_ && is_ready()
          ? launches * least
          : threads_ *
                std::min<std::int64_t>(entries_per_thread / (plan_.batch.entry_count() + 1), 16384);
  return static_cast<int>(std::max(least, std::min(wanted, most_numbers / numbers)));
}

// If the GPU fails, the CPU does all the work again.
void EnginePool::on_any_engines(FunctionRef<void()> work) {
  try {
    work();
  } catch (const gpu::Error& error) {
    leave_gpu(error.what());
    make_engines();
    work();
  }
  if (passes_.was_code_refused.exchange(false))
    notes_.emplace_back(
        "This system does not let a program run code that it has made, so the sweep is slower.");
}

int EnginePool::threads_for_rows(size_t rows) const {
  const size_t width = engines_.front()->width;
  const auto most = static_cast<int>(std::min(engines_.size(), (rows + width - 1) / width));
  return device_ ? most : std::max(threads_for(4 * rows * plan_.batch.entry_count(), most), 1);
}

void EnginePool::take(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted) {
  if (!steps.empty()) on_any_engines([&] { share_out(steps, scenarios, wanted); });
}

// The engines take launches in turn, so that the hard ones are spread evenly.
void EnginePool::share_out(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted) {
  for (Step& step : steps) step = {step.from, step.inputs, step.row, step.hermite};
  const size_t width = engines_.front()->width, tiles = (steps.size() + width - 1) / width;
  const size_t busy = threads_for_rows(steps.size());
  const size_t launch =
      std::min<size_t>((tiles + busy - 1) / busy * width, engines_.back()->capacity);
  parallel_for(busy, static_cast<int>(busy), [&](size_t k) {
    for (size_t first = k * launch; first < steps.size(); first += busy * launch) {
      launchers_[k].take(steps.subspan(first, std::min(launch, steps.size() - first)), scenarios,
                         wanted);
    }
  });
}

// Each engine takes one stretch of the rows, so that it reads the factors of few flocks.
std::vector<Straggler> EnginePool::take(std::span<const Flock> flocks, const Scenarios& scenarios) {
  size_t rows = 0;
  for (const Flock& flock : flocks) rows += flock.rows.size();
  if (rows == 0) return {};
  std::vector<std::vector<Straggler>> parts;
  on_any_engines([&] {
    const size_t busy = threads_for_rows(rows), width = engines_.front()->width;
    const size_t share = ((rows + width - 1) / width + busy - 1) / busy * width;
    parts.assign(busy, {});
    parallel_for(busy, static_cast<int>(busy), [&](size_t k) {
      parts[k] = launchers_[k].take(flocks, k * share, (k + 1) * share, scenarios);
    });
  });
  for (const auto& part : std::span(parts).subspan(1))
    parts[0].insert(parts[0].end(), part.begin(), part.end());
  return std::move(parts[0]);
}

}  // namespace qrcuda::parametric
