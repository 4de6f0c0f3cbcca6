#include "kernels/cuda/newton/scenario_engine.hpp"

#include <bit>
#include <utility>

#include "kernels/cuda/evaluate/row_launcher.hpp"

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

// Shared factors are read by every tile, from the cache, and do not count.
Cost cost_of(Phase phase, const Progress& progress, const Plan& plan) {
  const std::int64_t n = plan.batch.size(), entries = plan.batch.entry_count();
  const auto factors = static_cast<std::int64_t>(plan.factors_size());
  const std::int64_t own = progress.shared == nullptr ? factors : 0;
  switch (phase) {
    case Predict: return {"predict", plan.batch.point_size()};
    case Iterate:
      if (progress.is_probing) return {"verdict", 5 * n};
      if (has_slopes(progress.need)) return {"factor", 2 * factors + 8 * n};
      return {"solve", own + (progress.need == Sizes ? 8 : 4) * n};
    case Factor: return {"factor", factors};
    case Weigh:
    case CheckSolve: return {"weigh", entries + 4 * n};
    default: return {"tangents", factors + 3 * n};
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
        progress_buffer_(capacity / width),
        tile_list_(capacity / width),
        tiles_{upload_layout(), slots_.data(), scalar_buffer_.device(), progress_buffer_.device(),
               tile_list_.device()} {
    scalars_ = scalar_buffer_.host();
    progress_ = progress_buffer_.host();
    rows_.set_active({1});
  }
  DeviceEngine(const DeviceEngine&) = delete;
  DeviceEngine& operator=(const DeviceEngine&) = delete;
  ~DeviceEngine() override {
    closing_.emplace(context_);
    cuStreamSynchronize(stream_.get());
  }

  // Only the stretch of scenarios that is wanted comes back.
  void read(std::span<const int> slots, std::span<double* const> results) override {
    const auto is_wanted = [](const double* own) { return own != nullptr; };
    const auto first = std::ranges::find_if(results, is_wanted);
    if (first == results.end() || slots.empty()) return;
    const std::span wanted(first, std::find_if(results.rbegin(), results.rend(), is_wanted).base());
    const size_t size = wanted.size() * slots.size();
    const CurrentContext current(context_);
    const ScopedTimer timer(work.seconds["download"]);
    MirroredArray<int>& places = at_least(places_, slots.size());
    MirroredArray<double>& numbers = at_least(results_, size);
    places.upload(slots, stream_.get());
    tiles_.places = places.device();
    tiles_.results = numbers.device();
    tiles_.place_count = static_cast<int>(slots.size());
    tiles_.first_scenario = static_cast<int>(first - results.begin());
    tiles_.scenario_count = static_cast<int>(wanted.size());
    launch(read_tiles_, (size + team_threads_ - 1) / team_threads_, 1, team_threads_, stream_.get(),
           &tiles_);
    copy_to_host(numbers.host().data(), numbers.device(), size * sizeof(double), stream_.get());
    wait_for(stream_.get());
    for (size_t k = 0; k < wanted.size(); ++k) {
      if (is_wanted(wanted[k]))
        std::copy_n(&numbers.host()[k * slots.size()], slots.size(), wanted[k]);
    }
  }

 private:
  void send(std::span<const Predictor> starts) override {
    const CurrentContext current(context_);
    const ScopedTimer timer(work.seconds["upload"]);
    const Batch& batch = plan_.batch;
    const auto parts = {std::pair(&Predictor::point, size_t(batch.point_size())),
                        std::pair(&Predictor::tangents, tangents_size(batch)),
                        std::pair(&Predictor::hermite, hermite_size(batch)),
                        std::pair(&Predictor::factors, plan_.factors_size())};
    std::map<const double*, std::pair<size_t, size_t>> places;  // With their sizes.
    size_t used = 0;
    for (const Predictor& start : starts) {
      for (const auto& [part, size] : parts) {
        if (start.*part != nullptr && places.try_emplace(start.*part, used, size).second)
          used += size;
      }
    }
    MirroredArray<double>& numbers = at_least(starts_, used);
    for (const auto& [array, place] : places)
      std::copy_n(array, place.second, numbers.host().data() + place.first);
    MirroredArray<Predictor>& pointers = at_least(start_pointers_, starts.size());
    std::ranges::transform(starts, pointers.host().begin(), [&](Predictor start) {
      for (const auto& [part, size] : parts) {
        if (start.*part != nullptr) start.*part = numbers.device() + places[start.*part].first;
      }
      return start;
    });
    copy_to_device(numbers.device(), numbers.host().data(), used * sizeof(double), stream_.get());
    pointers.upload(stream_.get());
    tiles_.layout.starts = pointers.device();
    copy_to_device(scalar_buffer_.device(), scalars_.data(), scalar_bytes(), stream_.get());
  }

  size_t scalar_bytes() const { return sizeof(double) * tile_count() * scalar_count * width; }

  void fetch_scalars() override {
    const CurrentContext current(context_);
    const ScopedTimer timer(work.seconds["download"]);
    copy_to_host(scalars_.data(), scalar_buffer_.device(), scalar_bytes(), stream_.get());
    wait_for(stream_.get());
  }

  // Every call that uses the list waits for its work, so the last list is no longer being read.
  void send_chosen() {
    if (chosen_ == sent_) return;
    tile_list_.upload(sent_ = chosen_, stream_.get());
  }

  void evaluate_chosen(Need need) override {
    if (need == Slopes) need = Jacobian;  // The kernels give no slopes without sizes.
    const CurrentContext current(context_);
    const Batch& batch = plan_.batch;
    const ScopedTimer timer(work.seconds[need == Jacobian ? "jacobian" : "residuals"]);
    work.bytes += std::int64_t{sizeof(double)} * chosen_scenarios() *
                  (batch.point_size() + (need >= Sizes ? 2 : 1) * batch.size() +
                   (need == Jacobian ? batch.entry_count() : 0));
    const auto array = [&](size_t slot) { return slots_.data() + slot * width; };
    const Slots& at = plan_.at;
    send_chosen();
    rows_.evaluate(
        {array(at.point), array(at.residual), need >= Sizes ? array(at.size) : nullptr,
         need == Jacobian ? array(at.jacobian) : nullptr, std::countr_zero(unsigned{device_width}),
         static_cast<long long>(width) * plan_.elimination.slot_count, tile_list_.device(),
         capacity},
        static_cast<int>(chosen_.size()) * width);
    wait_for(stream_.get());
  }

  // The time goes by the name of what the first tile does.
  void run_chosen(Phase phase, int input) override {
    const CurrentContext current(context_);
    const ScopedTimer timer(work.seconds[cost_of(phase, progress_[chosen_[0]], plan_).name]);
    for (const int tile : chosen_)
      work.bytes +=
          std::int64_t{sizeof(double)} * width * cost_of(phase, progress_[tile], plan_).slots;
    tiles_.phase = phase;
    tiles_.input = input;
    send_chosen();
    launch(run_tiles_, chosen_.size(), 1, team_threads_, stream_.get(), &tiles_);
    if (phase <= Iterate) progress_buffer_.download(stream_.get());
    wait_for(stream_.get());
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
    layout.input_start = tables_.add(plan_.input_start);
    layout.input_entries = tables_.add(plan_.input_entries);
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
  MirroredArray<Progress> progress_buffer_;
  MirroredArray<int> tile_list_;
  std::vector<int> sent_;  // What that holds.
  std::optional<MirroredArray<double>> starts_, results_;
  std::optional<MirroredArray<Predictor>> start_pointers_;
  std::optional<MirroredArray<int>> places_;
  Tiles tiles_;
};

}  // namespace

std::unique_ptr<Engine> make_scenario_engine(const Plan& plan, int most_scenarios,
                                             size_t memory_share, const Context& context,
                                             const Kernels& kernels) {
  return std::make_unique<DeviceEngine>(plan, most_scenarios, memory_share, context, kernels);
}

}  // namespace qrcuda::gpu
