#include "kernels/cpu/scenario_engine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "kernels/scenarios/tile_phases.hpp"
#include "kernels/terms/term_split.hpp"

namespace qrcuda::cpu {
namespace {

using namespace scenarios;

// Two halves, since GCC keeps a wider vector than the target's in memory.
struct alignas(64) Slot {
  using Half = double __attribute__((vector_size(32)));

  double* lanes() { return reinterpret_cast<double*>(this); }
  Slot operator-() const { return {-low, -high}; }
  friend Slot operator+(const Slot& a, const Slot& b) { return {a.low + b.low, a.high + b.high}; }
  friend Slot operator*(double a, const Slot& b) { return {a * b.low, a * b.high}; }
  friend Slot operator-(const Slot& a, const Slot& b) { return {a.low - b.low, a.high - b.high}; }
  friend Slot operator*(const Slot& a, const Slot& b) { return {a.low * b.low, a.high * b.high}; }
  friend Slot operator/(double a, const Slot& b) { return {a / b.low, a / b.high}; }

  Half low, high;
};

// For a target that has vectors so wide.
using WholeSlot = double __attribute__((vector_size(64), may_alias));

// As wide as the tape's own loads and stores, so that none has to wait for the pieces of another.
void copy(const Slot& from, Slot& to) { to = {from.low, from.high}; }
[[maybe_unused]] void copy(const WholeSlot& from, WholeSlot& to) { to = from; }

void fill(double x, Slot& to) { to.low = to.high = Slot::Half{x, x, x, x}; }
[[maybe_unused]] void fill(double x, WholeSlot& to) { to = WholeSlot{x, x, x, x, x, x, x, x}; }

static_assert(sizeof(Slot) == scenario_width * sizeof(double));

// Zeros, on huge pages where the system has them: the slots are read in no order.
std::unique_ptr<Slot[], decltype(&std::free)> allocate_slots(size_t count) {
  constexpr size_t page = 2 << 20;
  const size_t alignment = count * sizeof(Slot) < page ? sizeof(Slot) : page;
  const size_t bytes = (count * sizeof(Slot) / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (alignment == page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<Slot*>(std::memset(memory, 0, bytes)), std::free};
}

// One thread takes all rows, and all scenarios as SIMD lanes.
template <class Pack>
struct Alone {
  static constexpr int lanes = scenario_width, member = 0, members = 1;

  double* operator[](int slot) const { return slots[slot].lanes(); }
  Pack& pack(int slot) const { return reinterpret_cast<Pack&>(slots[slot]); }
  double* scalar(int item) const { return scalars + ptrdiff_t{item} * lanes; }
  double first_scalar(int item) const { return *scalar(item); }
  Progress progress() const { return *own_progress; }
  void set_progress(const Progress& now) const { *own_progress = now; }
  // A large model's slots are far from the processor, and are used in an order it cannot guess.
  // GCC drops a call that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void look_ahead(const Program& program, int now, int apart) const {
    constexpr int distance = 12;
    if (is_cached || now + distance >= program.depth_start[program.depths]) return;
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
  void add_up(double* /*values*/) const {}
  void take_worst(double* /*values*/) const {}
  bool any(const double* values) const {
    using Bits = std::int64_t __attribute__((vector_size(32), aligned(8)));
    const auto* halves = reinterpret_cast<const Bits*>(values);
    const Bits both = halves[0] | halves[1];
    return (both[0] | both[1] | both[2] | both[3]) != 0;
  }

  Slot* slots;
  double* scalars;
  Progress* own_progress;
  bool is_cached;
};

// Goes through a pass's tables. Where a form has few instances, several tiles fill a register.
template <class Pack>
class Evaluation {
 public:
  Evaluation(const ScenarioPass& pass, std::span<Slot* const> tiles) : pass_(pass), tiles_(tiles) {}

  void run() && {
    const ScenarioPass::Sums& sums = pass_.sums;
    for (Slot* tile : tiles_) std::fill_n(tile + sums.first_slot, sums.slots, Slot{});
    for (const ScenarioPass::Run& run : pass_.runs) {
      if (sums.have_sizes && &run == &pass_.runs[sums.first_rest]) find_excesses();
      machine_.begin(run.tape);
      for (Index left = run.instances; left > 0; left -= instances_per_register)
        evaluate(run, std::min(instances_per_register, left));
    }
  }

 private:
  Pack* packs(Index number) { return reinterpret_cast<Pack*>(machine_[number]); }

  void evaluate(const ScenarioPass::Run& run, int count) {
    const size_t most_tiles = instances_per_register / count;
    for (size_t first = 0; first < tiles_.size(); first += most_tiles) {
      const auto tiles = tiles_.subspan(first, std::min(most_tiles, tiles_.size() - first));
      load(run, count, tiles);
      machine_.run(run.tape, int(tiles.size()) * count * scenario_width);
      store(run, count, tiles);
    }
    read_ += run.inputs.size() * count;
    constant_ += ptrdiff_t{run.constant_slots} * count;
    write_ += run.tape.outputs.size() * count;
  }

  // Calls visit(slot, pack) for one register. The longer loop is the inner one.
  template <class Visit>
  void each_pack(Index number, const int* slots, int count, std::span<Slot* const> tiles,
                 const Visit& visit) {
    Pack* next = packs(number);
    if (tiles.size() == 1) {
      Pack* tile = reinterpret_cast<Pack*>(tiles[0]);
      for (int i = 0; i < count; ++i) visit(tile[slots[i]], next[i]);
      return;
    }
    for (const int slot : std::span(slots, count)) {
      for (Slot* tile : tiles) visit(reinterpret_cast<Pack*>(tile)[slot], *next++);
    }
  }

  void load(const ScenarioPass::Run& run, int count, std::span<Slot* const> tiles) {
    const int* slots = read_;
    for (const Index input : run.inputs) {
      each_pack(input, std::exchange(slots, slots + count), count, tiles,
                [](const Pack& slot, Pack& pack) { copy(slot, pack); });
    }
    for (Index slot = 0; slot < run.constant_slots; ++slot) {
      Pack* to = packs(run.first_constant + slot);
      const double* constants = constant_ + ptrdiff_t{slot} * count;
      for (size_t tile = 0; tile < tiles.size(); ++tile) {
        for (int i = 0; i < count; ++i) fill(constants[i], to[i * tiles.size() + tile]);
      }
    }
  }

  void store(const ScenarioPass::Run& run, int count, std::span<Slot* const> tiles) {
    const std::span<const Index> outputs = run.tape.outputs;
    for (size_t k = 0; k < outputs.size(); ++k) {
      const auto each = [&](const auto& visit) {
        each_pack(outputs[k], write_ + k * count, count, tiles, visit);
      };
      if (k < run.added) {
        each([](Pack& slot, const Pack& pack) { copy(slot + pack, slot); });
      } else if (run.assigns && k + 1 == outputs.size()) {
        each([](Pack& slot, const Pack& pack) { copy(-pack, slot); });
      } else {
        each([](Pack& slot, const Pack& pack) { copy(pack, slot); });
      }
    }
  }

  void find_excesses() {
    for (Slot* tile : tiles_) {
      for (int k = 0; k < pass_.sums.slots; k += 2) {
        const double* value = tile[pass_.sums.first_slot + k].lanes();
        double* size = tile[pass_.sums.first_slot + k + 1].lanes();
#pragma omp simd
        for (int l = 0; l < scenario_width; ++l) size[l] = terms::excess_of(value[l], size[l]);
      }
    }
  }

  const ScenarioPass& pass_;
  std::span<Slot* const> tiles_;
  Machine& machine_ = thread_machine();
  const int *read_ = pass_.reads.data(), *write_ = pass_.writes.data();
  const double* constant_ = pass_.constants.data();
};

// `flatten` compiles all that `work` calls for the target. It is told the target's type for a slot.
template <class Work>
[[gnu::flatten]] void on_baseline(const Work& work) {
  work(Slot{});
}

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] void on_avx2(const Work& work) {
  work(Slot{});
}

template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512dq,fma")]] void on_avx512(const Work& work) {
  work(WholeSlot{});
}
#endif

template <class Work>
void on_best_target(const Work& work) {
#ifdef __x86_64__
  if (instruction_sets().size() > 2) return on_avx512(work);
  if (instruction_sets().size() > 1) return on_avx2(work);
#endif
  on_baseline(work);
}

// So many that the bookkeeping of a turn hardly counts, if a part of a core's own cache holds them.
int tiles_for(const Plan& plan) {
  constexpr size_t most_tiles = 32, most_bytes = 256 << 10;
  return int(
      std::clamp<size_t>(most_bytes / sizeof(Slot) / plan.elimination.slot_count, 1, most_tiles));
}

class CpuEngine : public Engine {
 public:
  CpuEngine(const Plan& plan, ScenarioPasses& passes)
      : Engine(tiles_for(plan) * scenario_width, scenario_width, plan.batch.input_count),
        all_passes_(passes),
        layout_(plan.layout()),
        slot_count_(plan.elimination.slot_count),
        is_cached_(slot_count_ * sizeof(Slot) <= cached_bytes),
        memory_(allocate_slots(stride() * (capacity / width))),
        scalar_buffer_(size_t(scalar_count) * capacity),
        progress_buffer_(capacity / width) {
    scalars_ = scalar_buffer_;
    progress_ = progress_buffer_;
  }

  void read(std::span<const int> slots, int first, int count, std::span<double> results) override {
    auto next = results.begin();
    for (int k = first; k < first + count; ++k) {
      const double* lane = slots_of(k / scenario_width)->lanes() + k % scenario_width;
      for (const int slot : slots) *next++ = lane[ptrdiff_t{slot} * scenario_width];
    }
  }

 private:
  // About what a core's own cache holds. Within that, prefetching only costs.
  static constexpr size_t cached_bytes = 2 << 20;

  // It is odd, so that the tiles' slots do not compete for the same places in the cache.
  size_t stride() const { return (own_slots_ + slot_count_) | 1; }
  Slot* slots_of(int tile) const { return &memory_[tile * stride() + own_slots_]; }

  void send(std::span<const Predictor> starts) override { layout_.starts = starts.data(); }
  void fetch_scalars() override {}

  void make_room(size_t own_slots) {
    const std::pair before{stride(), std::exchange(own_slots_, own_slots)};
    const auto old = std::exchange(memory_, allocate_slots(stride() * (capacity / width)));
    for (int tile = 0; tile < capacity / width; ++tile)
      std::copy_n(&old[tile * before.first + before.second], slot_count_, slots_of(tile));
  }

  const ScenarioPass& pass_for(Need need) {
    if (passes_[need] != nullptr) return *passes_[need];
    const ScenarioPass& pass = all_passes_[need];
    if (size_t(pass.own_slots) > own_slots_) make_room(pass.own_slots);
    for (int tile = 0; tile < capacity / width; ++tile) {
      for (const auto [slot, value] : pass.literals) fill(value, slots_of(tile)[slot]);
    }
    return *(passes_[need] = &pass);
  }

  void evaluate_chosen(Need need) override {
    const ScenarioPass& pass = pass_for(need);
    tiles_.resize(chosen_.size());
    std::ranges::transform(chosen_, tiles_.begin(), [&](int tile) { return slots_of(tile); });
    on_best_target([&]<class Pack>(const Pack& /*pack*/) { Evaluation<Pack>(pass, tiles_).run(); });
  }

  void run_chosen(Phase phase, int input) override {
    on_best_target([&]<class Pack>(const Pack& /*pack*/) {
      const Layout layout = layout_;  // A copy, which no store can be feared to change.
      for (const int tile : chosen_) {
        Alone<Pack> team{slots_of(tile), scalars(tile, 0), &progress_[tile], is_cached_};
        run_phase(team, layout, phase, input);
      }
    });
  }

  ScenarioPasses& all_passes_;
  std::array<const ScenarioPass*, Jacobian + 1> passes_{};  // Those that it has room for.
  Layout layout_;
  size_t slot_count_, own_slots_ = 1;
  bool is_cached_;
  std::unique_ptr<Slot[], decltype(&std::free)> memory_;
  std::vector<double> scalar_buffer_;
  std::vector<Progress> progress_buffer_;
  std::vector<Slot*> tiles_;
};

}  // namespace

std::unique_ptr<Engine> make_scenario_engine(const Plan& plan, ScenarioPasses& passes) {
  return std::make_unique<CpuEngine>(plan, passes);
}

}  // namespace qrcuda::cpu
