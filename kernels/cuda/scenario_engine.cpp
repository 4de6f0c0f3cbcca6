#include "kernels/cuda/scenario_engine.hpp"

#include <bit>
#include <utility>

#include "kernels/cuda/row_launcher.hpp"

namespace qrcuda::gpu {
namespace {

using namespace scenarios;

int team_threads(const Kernels& kernels) { return device_width * kernels.settings().tiling.warps; }

// One more share of the memory than there are streams is left for the single solver.
int fitting_scenarios(const Plan& plan, int most, size_t memory_share, const Context& context,
                      const Kernels& kernels) {
  constexpr size_t most_tiles = 1024;  // For the height of the evaluation's grid.
  const Tiling& tiling = kernels.settings().tiling;
  const size_t tile_bytes =
      sizeof(double) * device_width *
      (plan.elimination.slot_count + RowLauncher::scratch_estimate(plan.batch, kernels));
  const int resident = context.resident_blocks(find_kernel(kernels.scenario_library(), "run_tiles"),
                                               team_threads(kernels));
  const size_t tiles = std::min(
      {std::min(free_memory(), memory_share) / (tiling.streams + 1) / tile_bytes, most_tiles,
       static_cast<size_t>(std::max(tiling.waves * resident / tiling.streams, 1.0)),
       (size_t(most) + device_width - 1) / device_width});
  if (tiles == 0) throw Error("its memory cannot hold 32 scenarios");
  return static_cast<int>(tiles) * device_width;
}

// What a phase counts as in a sweep's work, and the slots that it reads or writes.
struct Cost {
  const char* name;
  std::int64_t slots;
};

Cost cost_of(Phase phase, const Plan& plan) {
  const std::int64_t n = plan.batch.size(), entries = plan.batch.entry_count();
  const std::int64_t factors = entries + plan.elimination.slot_count - plan.at.count;
  switch (phase) {
    case Predict: return {"predict", plan.batch.point_size()};
    case Factor: return {"factor", factors + n};
    case Correct: return {"solve", factors + 8 * n};
    case Tangent: return {"tangents", factors + 3 * n};
    case Weigh: return {"weigh", entries + 6 * n};
    case CheckSolve: return {"weigh", entries + 4 * n};
    case AimProbe: return {"verdict", 7 * n};
    case MeasureProbe: return {"verdict", entries + 6 * n};
    case LeaveProbe: return {"verdict", 2 * n};
    default: return {"step", 3 * n};
  }
}

// Grows as needed.
template <class T>
MirroredArray<T>& at_least(std::optional<MirroredArray<T>>& array, size_t size) {
  if (!array || array->host().size() < size) array.emplace(size);
  return *array;
}

class DeviceEngine : public Engine {
 public:
  DeviceEngine(const Plan& plan, int most, size_t memory_share, const Context& context,
               const Kernels& kernels)
      : Engine(fitting_scenarios(plan, most, memory_share, context, kernels), device_width,
               plan.batch.input_count),
        plan_(plan),
        context_(context),
        team_threads_(team_threads(kernels)),
        run_tiles_(find_kernel(kernels.scenario_library(), "run_tiles")),
        read_tiles_(find_kernel(kernels.scenario_library(), "read_tiles")),
        stream_(make_stream()),
        tables_(stream_.get()),
        rows_(plan.batch, kernels, kernels.settings().launch, stream_.get()),
        slots_(size_t(capacity) * plan.elimination.slot_count, stream_.get()),
        scalar_buffer_(size_t(capacity) * scalar_count),
        chosen_(capacity / width),
        tiles_{upload_layout(), slots_.data(), scalar_buffer_.device(), chosen_.device()} {
    scalars_ = scalar_buffer_.host();
    rows_.set_active({1});
  }
  DeviceEngine(const DeviceEngine&) = delete;
  DeviceEngine& operator=(const DeviceEngine&) = delete;
  ~DeviceEngine() override {
    closing_.emplace(context_);
    cuStreamSynchronize(stream_.get());
  }

  void begin(int scenarios, std::span<const Predictor> starts) override {
    const CurrentContext current(context_);
    wait_for(stream_.get());
    const ScopedTimer timer(work.seconds["upload"]);
    scenario_count_ = scenarios;
    choose([](int) { return true; });
    const Batch& batch = plan_.batch;
    const size_t most = batch.point_size() + tangents_size(batch) + bend_size(batch);
    MirroredArray<double>& numbers = at_least(starts_, starts.size() * most);
    MirroredArray<Predictor>& pointers = at_least(start_pointers_, starts.size());
    size_t used = 0;
    std::map<std::pair<const double*, size_t>, const double*> copies;
    const auto copy = [&](const double* array, size_t size) {
      const auto [entry, is_new] = copies.try_emplace({array, size}, numbers.device() + used);
      if (is_new)
        std::copy_n(array, size, numbers.host().data() + std::exchange(used, used + size));
      return entry->second;
    };
    std::ranges::transform(starts, pointers.host().begin(), [&](const Predictor& start) {
      return Predictor{copy(start.point, batch.point_size()),
                       copy(start.tangents, tangents_size(batch)),
                       copy(start.bend, bend_size(batch))};
    });
    copy_to_device(numbers.device(), numbers.host().data(), used * sizeof(double), stream_.get());
    pointers.upload(stream_.get());
    tiles_.layout.starts = pointers.device();
  }

  void choose(FunctionRef<bool(int)> is_wanted) override {
    const CurrentContext current(context_);
    wait_for(stream_.get());
    const std::span<int> chosen = chosen_.host();
    tile_count_ = chosen_count_ = 0;
    for (int k = 0; k < scenario_count_; ++k) {
      const bool is_new = tile_count_ == 0 || chosen[tile_count_ - 1] != k / width;
      if (!is_new || !is_wanted(k)) continue;
      chosen[tile_count_++] = k / width;
      chosen_count_ += std::min(width, scenario_count_ - k / width * width);
    }
    chosen_.upload(stream_.get());
  }

  void evaluate(bool with_jacobian) override {
    if (tile_count_ == 0) return;
    const CurrentContext current(context_);
    const Batch& batch = plan_.batch;
    const std::int64_t slots = batch.point_size() + batch.size();
    if (!with_jacobian) work.residual_passes += chosen_count_;
    const ScopedTimer timer =
        charge(with_jacobian ? Cost{"jacobian", slots + batch.size() + batch.entry_count()}
                             : Cost{"residuals", slots});
    const auto array = [&](size_t slot) { return slots_.data() + slot * width; };
    const Slots& at = plan_.at;
    rows_.evaluate(
        {array(at.point), array(at.residual), array(at.size),
         with_jacobian ? array(at.jacobian) : nullptr, std::countr_zero(unsigned{device_width}),
         static_cast<long long>(width) * plan_.elimination.slot_count, chosen_.device(), capacity},
        tile_count_ * width);
    wait_for(stream_.get());
  }

  void run(Phase phase, int input) override {
    const CurrentContext current(context_);
    if (phase == Factor) work.factorizations += chosen_count_;
    const ScopedTimer timer = charge(cost_of(phase, plan_));
    tiles_.phase = phase;
    tiles_.input = input;
    scalar_buffer_.upload(stream_.get());
    launch(run_tiles_, tile_count_, 1, team_threads_, stream_.get(), &tiles_);
    scalar_buffer_.download(stream_.get());
    wait_for(stream_.get());
  }

  void read(std::span<const int> slots, int first, int count, std::span<double> results) override {
    if (results.empty()) return;
    const CurrentContext current(context_);
    const ScopedTimer timer(work.seconds["download"]);
    MirroredArray<int>& places = at_least(places_, slots.size());
    MirroredArray<double>& numbers = at_least(results_, results.size());
    places.upload(slots, stream_.get());
    tiles_.places = places.device();
    tiles_.results = numbers.device();
    tiles_.place_count = static_cast<int>(slots.size());
    tiles_.first_scenario = first;
    tiles_.scenario_count = count;
    launch(read_tiles_, (results.size() + team_threads_ - 1) / team_threads_, 1, team_threads_,
           stream_.get(), &tiles_);
    copy_to_host(numbers.host().data(), numbers.device(), results.size_bytes(), stream_.get());
    wait_for(stream_.get());
    std::copy_n(numbers.host().begin(), results.size(), results.begin());
  }

 private:
  ScopedTimer charge(Cost cost) {
    work.bytes += std::int64_t{sizeof(double)} * cost.slots * chosen_count_;
    return ScopedTimer(work.seconds[cost.name]);
  }

  Program upload(const Operations& operations) {
    const Operations sorted = by_depth(operations, plan_.elimination.slot_count);
    return {tables_.add(sorted.list), tables_.add(sorted.terms), tables_.add(sorted.depth_start),
            sorted.view().depths};
  }

  Layout upload_layout() {
    Layout layout = plan_.layout();
    layout.at.count = plan_.elimination.slot_count;
    layout.row_start = tables_.add(plan_.batch.row_start);
    layout.columns = tables_.add(plan_.batch.columns);
    layout.lower = tables_.add(plan_.box.lower);
    layout.upper = tables_.add(plan_.box.upper);
    layout.nominal = tables_.add(plan_.box.nominal);
    layout.row_nominal = tables_.add(plan_.box.row_nominal);
    layout.intermediates = tables_.add(plan_.intermediates);
    layout.stage_start = tables_.add(plan_.stage_start);
    layout.factor = upload(plan_.elimination.factor);
    layout.solve = upload(plan_.elimination.solve);
    return layout;
  }

  std::optional<CurrentContext> closing_;
  const Plan& plan_;
  const Context& context_;
  int team_threads_;
  CUfunction run_tiles_, read_tiles_;
  Stream stream_;
  Tables tables_;
  RowLauncher rows_;
  DeviceArray<double> slots_;
  MirroredArray<double> scalar_buffer_;
  MirroredArray<int> chosen_;
  std::optional<MirroredArray<double>> starts_, results_;
  std::optional<MirroredArray<Predictor>> start_pointers_;
  std::optional<MirroredArray<int>> places_;
  Tiles tiles_;
  int scenario_count_ = 0;
  int tile_count_ = 0, chosen_count_ = 0;  // Those chosen, and their scenarios.
};

}  // namespace

std::unique_ptr<Engine> make_scenario_engine(const Plan& plan, int most_scenarios,
                                             size_t memory_share, const Context& context,
                                             const Kernels& kernels) {
  return std::make_unique<DeviceEngine>(plan, most_scenarios, memory_share, context, kernels);
}

}  // namespace qrcuda::gpu
