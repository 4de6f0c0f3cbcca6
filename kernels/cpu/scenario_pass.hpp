#pragma once

#include "kernels/cpu/machine.hpp"
#include "kernels/cpu/tape_cache.hpp"
#include "kernels/scenarios/tile_layout.hpp"

namespace qrcuda::cpu {

// A slot is a cache line.
inline constexpr int scenario_width = 8;

// A register of the tape machine holds this many instances, each with all its scenarios.
inline constexpr int instances_per_register = tile_size / scenario_width;

// One evaluation of a batch on a tile of scenarios. Its tables are in the order of their use: group
// by group, then so many instances at a time, then register by register.
struct ScenarioPass {
  ScenarioPass(const Batch& batch, const scenarios::Slots& at, bool with_jacobian,
               TapeCache& tapes);

  struct Run {
    // If its rows assign, they are evaluated at 0, and the last output is what to assign, negated.
    codegen::Tape tape;
    Index instances = 0;
    bool assigns = false;
    Index first_constant = 0, constant_slots = 0;  // Of the registers.
    std::vector<Index> inputs;                     // The registers that are read from slots.
  };
  // A derivative that never changes, and that the pass does not write.
  struct Literal {
    int slot;
    double value;
  };

  std::vector<Run> runs;
  std::vector<int> reads, writes;
  std::vector<double> constants;
  std::vector<Literal> literals;
  int own_slots = 0;  // It uses so many before slot 0.
};

}  // namespace qrcuda::cpu
