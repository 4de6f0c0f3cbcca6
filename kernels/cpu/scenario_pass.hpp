#pragma once

#include "kernels/cpu/machine.hpp"
#include "kernels/cpu/tape_cache.hpp"
#include "kernels/scenarios/tile_layout.hpp"

namespace qrcuda::cpu {

// In a large model a slot is a cache line, so that the cache holds as many as it can. In a small
// one, a turn's decisions would cost more than its arithmetic.
inline constexpr int narrow_tile = 8, wide_tile = 32;
inline int tile_width(const Batch& batch) {
  return batch.entry_count() <= 300 && instruction_sets().size() > 1 ? wide_tile : narrow_tile;
}

// One evaluation of a batch on a tile of scenarios. Its tables are in the order of their use: run
// by run, then so many instances at a time, then register by register.
struct ScenarioPass {
  ScenarioPass(const Batch& batch, const scenarios::Slots& at, scenarios::Need need,
               TapeCache& tapes);

  struct Run {
    // If its rows assign, they are evaluated at 0, and the last output is what to assign, negated.
    codegen::Tape tape;
    Index instances = 0;
    bool assigns = false;
    std::vector<Index> inputs, constants;  // The registers that are read from slots, and filled.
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
  ScenarioPasses(const Batch& batch, const scenarios::Slots& at, TapeCache& tapes)
      : batch_(batch), at_(at), tapes_(tapes) {}

  const ScenarioPass& operator[](scenarios::Need need);

 private:
  const Batch& batch_;
  scenarios::Slots at_;
  TapeCache& tapes_;
  std::mutex mutex_;
  std::map<scenarios::Need, ScenarioPass> passes_;
};

}  // namespace qrcuda::cpu
