#include "kernels/cpu/scenario_engine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "kernels/cpu/machine.hpp"
#include "kernels/scenarios/tile_phases.hpp"

namespace qrcuda::cpu {
namespace {

using codegen::Tape;
using namespace scenarios;

// Two halves, since GCC keeps a wider vector than the target's in memory.
struct alignas(64) Slot {
  using Half = double __attribute__((vector_size(32)));

  double* lanes() { return reinterpret_cast<double*>(this); }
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
      __builtin_prefetch(slots + program.terms[term].right);
    }
  }
  void sync() const {}
  void reduce(const double* values, int item) const { std::copy_n(values, lanes, scalar(item)); }

  Slot* slots;
  double* scalars;
  bool is_cached;
};

// A register of the tape machine holds this many instances, each with all its scenarios.
constexpr int instances_per_register = tile_size / scenario_width;

struct GroupWork {
  const Group& group;
  const Form& form;
  const SharedCalls::Work& shared;
};

template <class Pack>
void gather(const Pack* from, const Index* places, int count, double* to) {
  for (int i = 0; i < count; ++i) copy(from[places[i]], reinterpret_cast<Pack*>(to)[i]);
}

template <class Pack>
void load(const GroupWork& work, const Pack* point, const Pack* cells, size_t first, int count,
          Machine& machine) {
  const size_t stride = work.group.rows.size();
  for (Index slot = 0; slot < work.form.variable_slots; ++slot)
    gather(point, &work.group.variables[slot * stride + first], count, machine[slot]);
  Index input = work.form.variable_slots + work.form.constant_slots;
  for (size_t place = first; place < work.shared.taken.size(); place += stride)
    gather(cells, &work.shared.taken[place], count, machine[input++]);
  // A row `v - e` that assigns v is evaluated at v = 0, which gives -e.
  if (work.group.assigns) std::fill_n(machine[0], tile_size, 0.0);
  for (Index slot = 0; slot < work.form.constant_slots; ++slot) {
    const double* constants = &work.group.constants[slot * stride + first];
    auto* target = reinterpret_cast<Slot*>(machine[work.form.variable_slots + slot]);
    for (int i = 0; i < count; ++i) std::fill_n(target[i].lanes(), scenario_width, constants[i]);
  }
}

template <class Pack>
void scatter(const double* from, const Index* places, int count, Pack* to) {
  for (int i = 0; i < count; ++i) {
    if (places[i] >= 0) copy(reinterpret_cast<const Pack*>(from)[i], to[places[i]]);
  }
}

// Prefetches the slots that a table names for one register of instances, from `first` on.
[[gnu::always_inline]] inline void fetch(const std::vector<Index>& table, const Group& group,
                                         Index first, const void* array) {
  const Index last = std::min(first + instances_per_register, group.count());
  for (size_t column = 0; column < table.size(); column += group.rows.size()) {
    for (Index i = first; i < last; ++i)
      __builtin_prefetch(static_cast<const Slot*>(array) + std::max(table[column + i], 0));
  }
}

template <class Pack>
void evaluate_group(const GroupWork& work, bool with_jacobian, bool is_cached, const Slots& at,
                    Pack* slots, Pack* cells) {
  const Group& group = work.group;
  const Tape& tape = work.shared.tape;
  Machine& machine = thread_machine();
  machine.begin(tape);
  for (Index first = 0; first < group.count(); first += instances_per_register) {
    const int count = std::min(instances_per_register, group.count() - first);
    load(work, slots + at.point, cells, first, count, machine);
    if (!is_cached) {
      fetch(group.variables, group, first + count, slots + at.point);
      fetch(group.rows, group, first, slots + at.residual);
      if (with_jacobian) fetch(group.rows, group, first, slots + at.size);
      if (with_jacobian) fetch(group.entries, group, first, slots + at.jacobian);
    }
    machine.run(tape, count * scenario_width);
    const Index* rows = &group.rows[first];
    auto output = tape.outputs.begin();
    const double* residual = machine[*output++];
    if (with_jacobian) scatter(machine[*output++], rows, count, slots + at.size);
    for (size_t slot = 0; with_jacobian && slot < group.unknown_slots.size(); ++slot) {
      if (group.unknown_slots[slot] == 0) continue;
      scatter(machine[*output++], &group.entries[slot * group.rows.size() + first], count,
              slots + at.jacobian);
    }
    for (size_t place = first; place < work.shared.given.size(); place += group.rows.size())
      scatter(machine[*output++], &work.shared.given[place], count, cells);
    scatter(group.assigns ? machine[0] : residual, rows, count, slots + at.residual);
    if (!group.assigns) continue;
    for (int k = 0; k < count * scenario_width; ++k) machine[0][k] = -residual[k];
    scatter(machine[0], rows, count, slots + at.point);
  }
}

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
  CpuEngine(const Plan& plan, const ScenarioTapes& tapes)
      : Engine(scenario_width, scenario_width, plan.batch.input_count),
        batch_(plan.batch),
        tapes_(tapes),
        layout_(plan.layout()),
        is_cached_(plan.elimination.slot_count * sizeof(Slot) <= cached_bytes),
        slots_(allocate_slots(plan.elimination.slot_count)),
        cells_(allocate_slots(std::max(tapes.residual.cell_count, tapes.gradient.cell_count))),
        scalar_buffer_(size_t(scalar_count) * width) {
    scalars_ = scalar_buffer_;
  }

  void begin(int /*scenarios*/, std::span<const double* const> starts) override {
    layout_.starts = starts.data();
  }

  void choose(FunctionRef<bool(int)> /*is_wanted*/) override {}  // It has only one tile.

  void evaluate(bool with_jacobian) override {
    on_best_target([&]<class Pack>(const Pack& /*pack*/) {
      auto shared = (with_jacobian ? tapes_.gradient : tapes_.residual).groups.begin();
      for (const Group& group : batch_.groups) {
        evaluate_group({group, batch_.system->forms[group.form], *shared++}, with_jacobian,
                       is_cached_, layout_.at, reinterpret_cast<Pack*>(slots_.get()),
                       reinterpret_cast<Pack*>(cells_.get()));
      }
    });
  }

  void run(Phase phase, int input) override {
    on_best_target([&]<class Pack>(const Pack& /*pack*/) {
      Alone<Pack> team{slots_.get(), scalar_buffer_.data(), is_cached_};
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

  const Batch& batch_;
  const ScenarioTapes& tapes_;
  Layout layout_;
  bool is_cached_;
  std::unique_ptr<Slot[], decltype(&std::free)> slots_, cells_;
  std::vector<double> scalar_buffer_;
};

}  // namespace

std::unique_ptr<Engine> make_scenario_engine(const Plan& plan, const ScenarioTapes& tapes) {
  return std::make_unique<CpuEngine>(plan, tapes);
}

}  // namespace qrcuda::cpu
