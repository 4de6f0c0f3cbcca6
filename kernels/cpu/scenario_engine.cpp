#include "kernels/cpu/scenario_engine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "kernels/cpu/pack.hpp"
#include "kernels/cpu/scenario_evaluation.hpp"
#include "kernels/scenarios/tile_phases.hpp"

namespace qrcuda::cpu {
namespace {

using namespace scenarios;

// Zeros, on huge pages where the system has them: the slots are read in no order.
std::unique_ptr<double[], decltype(&std::free)> allocate_slots(size_t numbers) {
  constexpr size_t page = 2 << 20, line = 64;
  const size_t alignment = numbers * sizeof(double) < page ? line : page;
  const size_t bytes = (numbers * sizeof(double) / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (alignment == page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<double*>(std::memset(memory, 0, bytes)), std::free};
}

// One thread takes all rows, and all scenarios as SIMD lanes.
template <class Pack>
struct Alone {
  static constexpr int lanes = Pack::lanes, member = 0, members = 1;

  double* operator[](int slot) const { return reinterpret_cast<double*>(slots + slot); }
  Pack& pack(int slot) const { return slots[slot]; }
  double* scalar(int item) const { return scalars + ptrdiff_t{item} * lanes; }
  double first_scalar(int item) const { return *scalar(item); }
  Progress progress() const { return *own_progress; }
  void set_progress(const Progress& now) const { *own_progress = now; }
  // A large model's slots are far from the processor, and are used in an order it cannot guess.
  // GCC drops a call that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void look_ahead(const Program& program, int now, int apart) const {
    constexpr int distance = 12;
    if (lanes > narrow_tile || is_cached || now + distance >= program.depth_start[program.depths])
      return;
    const Operation& later = program.operations[now + distance];
    __builtin_prefetch(slots + later.source);
    __builtin_prefetch(slots + std::max(later.factor, 0));
    __builtin_prefetch(slots + later.target);
    if (apart != 0) __builtin_prefetch(slots + later.source + apart);
    if (apart != 0) __builtin_prefetch(slots + later.target + apart);
    for (int term = later.first_term; term < later.last_term; ++term) {
      __builtin_prefetch(slots + program.terms[term].left);
    }
  }
  void sync() const {}
  void multiply(double* /*values*/) const {}
  void take_worst(double* /*values*/) const {}
  bool any(const double* values) const { return has_any(values); }
  bool has_any(const double* values) const {
    using Bits [[gnu::vector_size(32), gnu::aligned(8)]] = std::int64_t;
    Bits all{};
    for (int k = 0; k < lanes / 4; ++k) all |= reinterpret_cast<const Bits*>(values)[k];
    return (all[0] | all[1] | all[2] | all[3]) != 0;
  }

  Pack* slots;
  double* scalars;
  Progress* own_progress;
  bool is_cached;
};

template <int lanes>
class CpuEngine : public Engine {
 public:
  CpuEngine(const Plan& plan, ScenarioPasses& passes)
      : Engine(tiles_for(plan) * lanes, lanes, plan.batch.input_count),
        all_passes_(passes),
        layout_(plan.layout()),
        slot_count_(plan.elimination.slot_count),
        is_cached_(slot_count_ * slot_bytes <= cached_bytes),
        memory_(allocate_slots(stride() * capacity)),
        scalar_buffer_(allocate_slots(size_t(scalar_count) * capacity)),
        progress_buffer_(capacity / lanes) {
    scalars_ = {scalar_buffer_.get(), size_t(scalar_count) * capacity};
    progress_ = progress_buffer_;
  }

  void read(std::span<const int> slots, std::span<double* const> results) override {
    // A stretch of slots stays in the cache while all the lanes take theirs.
    constexpr size_t stretch = 128;
    for (size_t first = 0; first < slots.size(); first += stretch) {
      const size_t last = std::min(first + stretch, slots.size());
      for (size_t k = 0; k < results.size(); ++k) {
        const double* lane = slots_of(k / lanes) + k % lanes;
        double* const own = results[k];
        for (size_t i = first; own != nullptr && i < last; ++i)
          own[i] = lane[ptrdiff_t{slots[i]} * lanes];
      }
    }
  }

 private:
  // About what a core's own cache holds. Within that, prefetching only costs.
  static constexpr size_t cached_bytes = 2 << 20, slot_bytes = lanes * sizeof(double);

  // So many that they fill the tapes' registers, if a part of that cache holds them.
  static int tiles_for(const Plan& plan) {
    const size_t fitting = cached_bytes / 4 / slot_bytes / plan.elimination.slot_count;
    return static_cast<int>(std::clamp<size_t>(fitting, 1, tile_size / lanes));
  }

  // It is odd, so that the tiles' slots do not compete for the same places in the cache.
  size_t stride() const { return (own_slots_ + slot_count_) | 1; }
  double* slots_of(size_t tile) const { return &memory_[(tile * stride() + own_slots_) * lanes]; }

  void send(std::span<const Predictor> starts) override { layout_.starts = starts.data(); }
  void fetch_scalars() override {}

  void make_room(size_t own_slots) {
    const size_t old_stride = stride(), old_first = std::exchange(own_slots_, own_slots);
    const auto old = std::exchange(memory_, allocate_slots(stride() * capacity));
    for (size_t tile = 0; tile < progress_.size(); ++tile)
      std::copy_n(&old[(tile * old_stride + old_first) * lanes], slot_count_ * lanes,
                  slots_of(tile));
  }

  const ScenarioPass& pass_for(Need need) {
    if (passes_[need] != nullptr) return *passes_[need];
    const ScenarioPass& pass = all_passes_[need];
    if (size_t(pass.own_slots) > own_slots_) make_room(pass.own_slots);
    for (size_t tile = 0; tile < progress_.size(); ++tile) {
      for (const auto [slot, value] : pass.literals)
        std::fill_n(slots_of(tile) + ptrdiff_t{slot} * lanes, lanes, value);
    }
    return *(passes_[need] = &pass);
  }

  void evaluate_chosen(Need need) override {
    const ScenarioPass& pass = pass_for(need);
    std::array<double*, tile_size / lanes> tiles;
    std::ranges::transform(chosen_, tiles.begin(), [&](int tile) { return slots_of(tile); });
    on_best_target<lanes>([&]<class Pack>(Pack* /*type*/) {
      ScenarioEvaluation<Pack>(pass, std::span(tiles).first(chosen_.size())).run();
    });
  }

  void run_chosen(Phase phase, int input) override {
    on_best_target<lanes>([&]<class Pack>(Pack* /*type*/) {
      const Layout layout = layout_;  // A copy, which no store can be feared to change.
      for (const int tile : chosen_) {
        Alone<Pack> team{reinterpret_cast<Pack*>(slots_of(tile)), scalars(tile, 0),
                         &progress_[tile], is_cached_};
        run_phase(team, layout, phase, input);
      }
    });
  }

  ScenarioPasses& all_passes_;
  std::array<const ScenarioPass*, Jacobian + 1> passes_{};  // Those that it has room for.
  Layout layout_;
  size_t slot_count_, own_slots_ = 1;
  bool is_cached_;
  std::unique_ptr<double[], decltype(&std::free)> memory_, scalar_buffer_;
  std::vector<Progress> progress_buffer_;
};

}  // namespace

std::unique_ptr<Engine> make_scenario_engine(const Plan& plan, ScenarioPasses& passes) {
  if (tile_width(plan.batch) == wide_tile)
    return std::make_unique<CpuEngine<wide_tile>>(plan, passes);
  return std::make_unique<CpuEngine<narrow_tile>>(plan, passes);
}

}  // namespace qrcuda::cpu
