#include "kernels/cpu/scenario_engine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "kernels/scenarios/tile_phases.hpp"

namespace qrcuda::cpu {
namespace {

using namespace scenarios;

// Two halves, since GCC keeps a wider vector than the target's in memory.
struct alignas(64) Slot {
  using Half = double __attribute__((vector_size(32)));

  double* lanes() { return reinterpret_cast<double*>(this); }
  Slot operator-() const { return {-low, -high}; }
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
  bool has_zero(int slot) const {
    const auto zeros = (slots[slot].low == 0) | (slots[slot].high == 0);
    return (zeros[0] | zeros[1] | zeros[2] | zeros[3]) != 0;
  }
  double* scalar(int item) const { return scalars + ptrdiff_t{item} * lanes; }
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
  void reduce(const double* values, int item) const { std::copy_n(values, lanes, scalar(item)); }

  Slot* slots;
  double* scalars;
  bool is_cached;
};

// Goes through a pass's tables.
template <class Pack>
class Evaluation {
 public:
  Evaluation(const ScenarioPass& pass, Pack* slots) : pass_(pass), slots_(slots) {}

  void run() && {
    for (const ScenarioPass::Run& run : pass_.runs) {
      machine_.begin(run.tape);
      for (Index left = run.instances; left > 0; left -= instances_per_register) {
        const int count = std::min(instances_per_register, left);
        load(run, count);
        machine_.run(run.tape, count * scenario_width);
        store(run, count);
      }
    }
  }

 private:
  Pack* packs(Index number) { return reinterpret_cast<Pack*>(machine_[number]); }

  void load(const ScenarioPass::Run& run, int count) {
    for (const Index input : run.inputs) {
      Pack* to = packs(input);
      for (int i = 0; i < count; ++i) copy(slots_[*read_++], to[i]);
    }
    for (Index slot = 0; slot < run.constant_slots; ++slot) {
      Pack* to = packs(run.first_constant + slot);
      for (int i = 0; i < count; ++i) fill(*constant_++, to[i]);
    }
  }

  void store(const ScenarioPass::Run& run, int count) {
    const std::span<const Index> outputs = run.tape.outputs;
    for (const Index output : outputs.first(outputs.size() - (run.assigns ? 1 : 0))) {
      const Pack* from = packs(output);
      for (int i = 0; i < count; ++i) copy(from[i], slots_[*write_++]);
    }
    for (int i = 0; run.assigns && i < count; ++i)
      copy(-packs(outputs.back())[i], slots_[*write_++]);
  }

  const ScenarioPass& pass_;
  Pack* slots_;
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

class CpuEngine : public Engine {
 public:
  CpuEngine(const Plan& plan, const ScenarioPasses& passes)
      : Engine(scenario_width, scenario_width, plan.batch.input_count),
        passes_(passes),
        layout_(plan.layout()),
        is_cached_(plan.elimination.slot_count * sizeof(Slot) <= cached_bytes),
        own_slots_(std::max(passes.residual.own_slots, passes.gradient.own_slots)),
        memory_(allocate_slots(own_slots_ + plan.elimination.slot_count)),
        slots_(&memory_[own_slots_]),
        scalar_buffer_(size_t(scalar_count) * width) {
    scalars_ = scalar_buffer_;
    for (const auto [slot, value] : passes.gradient.literals) fill(value, slots_[slot]);
  }

  void begin(int scenarios, std::span<const Predictor> starts) override {
    scenario_count_ = scenarios;
    layout_.starts = starts.data();
  }

  void choose(FunctionRef<bool(int)> /*is_wanted*/) override {}  // It has only one tile.

  void evaluate(bool with_jacobian) override {
    if (!with_jacobian) work.residual_passes += scenario_count_;
    on_best_target([&]<class Pack>(const Pack& /*pack*/) {
      Evaluation<Pack>(with_jacobian ? passes_.gradient : passes_.residual,
                       reinterpret_cast<Pack*>(slots_))
          .run();
    });
  }

  void run(Phase phase, int input) override {
    if (phase == Factor) work.factorizations += scenario_count_;
    on_best_target([&]<class Pack>(const Pack& /*pack*/) {
      Alone<Pack> team{slots_, scalar_buffer_.data(), is_cached_};
      const Layout layout = layout_;  // A copy, which no store can be feared to change.
      run_phase(team, layout, phase, input);
    });
  }

  void read(std::span<const int> slots, int first, int count, std::span<double> results) override {
    auto next = results.begin();
    for (int lane = first; lane < first + count; ++lane) {
      for (const int slot : slots) *next++ = slots_[slot].lanes()[lane];
    }
  }

 private:
  // About what a core's own cache holds. Within that, prefetching only costs.
  static constexpr size_t cached_bytes = 2 << 20;

  const ScenarioPasses& passes_;
  Layout layout_;
  bool is_cached_;
  int own_slots_;
  int scenario_count_ = 0;
  std::unique_ptr<Slot[], decltype(&std::free)> memory_;
  Slot* slots_;
  std::vector<double> scalar_buffer_;
};

}  // namespace

std::unique_ptr<Engine> make_scenario_engine(const Plan& plan, const ScenarioPasses& passes) {
  return std::make_unique<CpuEngine>(plan, passes);
}

}  // namespace qrcuda::cpu
