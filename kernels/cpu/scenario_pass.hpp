#pragma once

#include <atomic>

#include "kernels/cpu/machine.hpp"
#include "kernels/cpu/native_code.hpp"
#include "kernels/cpu/tape_cache.hpp"
#include "kernels/scenarios/tile_layout.hpp"

namespace qrcuda::cpu {

// In a large model a slot is a cache line, so that the cache holds as many as it can. In a small
// one, a turn's decisions would cost more than its arithmetic.
inline constexpr int narrow_tile = 8, wide_tile = 32;
inline int tile_width(const Batch& batch) {
  return batch.entry_count() <= 300 && instruction_sets().size() > 1 ? wide_tile : narrow_tile;
}

// One evaluation of a batch on a tile of scenarios. Its tables go run by run, and then instance by
// instance. They have each slot's distance from slot 0, in numbers.
struct ScenarioPass {
  // It has machine code for vectors of so many bytes or, with 0, only tapes.
  ScenarioPass(const Batch& batch, const scenarios::Slots& at, scenarios::Need need,
               TapeCache& tapes, int vector_bytes);

  struct Run {
    // It has one of these two.
    NativeCode::Function function;
    codegen::Tape tape;
    Index instances = 0;
    bool negates_last = false;             // Of its outputs, as a callback that assigns does.
    std::vector<Index> inputs, constants;  // The registers that are read from slots, and filled.
    size_t outputs = 0;
    size_t added = 0;  // So many of its first outputs are terms, and add to their slots.
  };
  // A derivative that never changes, and that the pass does not write.
  struct Literal {
    int slot;
    double value;
  };
  // Of the rows that are evaluated term by term; see terms::TermSplit. They are 0 at first. With
  // sizes, each sum's follows it, and is turned into its excess before the run `first_rest`.
  struct Sums {
    int first_slot = 0, slots = 0;
    bool have_sizes = false;
    size_t first_rest = 0;
  };

  std::unique_ptr<NativeCode> code;
  std::vector<Run> runs;
  std::vector<int> reads, writes;
  std::vector<double> constants;
  std::vector<Literal> literals;
  Sums sums;
  int own_slots = 1;  // It uses so many before slot 0.
};

// What the engines of one sweep have in common. Each pass is made when a thread first needs it.
class ScenarioPasses {
 public:
  // The batch and the tapes must outlive it.
  ScenarioPasses(const Batch& batch, const scenarios::Slots& at, TapeCache& tapes,
                 int vector_bytes = NativeCode::best_vector_bytes())
      : batch_(batch), at_(at), tapes_(tapes), vector_bytes_(vector_bytes) {}

  const ScenarioPass& operator[](scenarios::Need need);

  // Whether the system has refused to run machine code, so that tapes do the work.
  std::atomic<bool> was_code_refused = false;

 private:
  const Batch& batch_;
  scenarios::Slots at_;
  TapeCache& tapes_;
  int vector_bytes_;
  std::mutex mutex_;
  std::map<scenarios::Need, ScenarioPass> passes_;
};

}  // namespace qrcuda::cpu
