#pragma once

#include <memory>

#include "codegen/stages.hpp"

namespace qrcuda::cpu {

// What one stage's code works on: so many instances, in one tile of scenarios. The tables go
// instance by instance, and those of slots have their distances from the tile, in numbers.
struct NativeArguments {
  double* tile;
  const int *reads, *writes;
  const double* constants;
  double* homes;  // The first instance's place in the machine's first register. The others follow.
  std::int64_t instances;
  const double* literals;
};

// Where a program's leaves come from, and where its outputs go.
struct Binding {
  std::span<const Index> reads, constants;  // The form's slots in each table: variables first.
  Index variable_slots;
  size_t added;  // So many of the first outputs add to their slots.
  const Tables* tables = nullptr;
};

// x86 machine code for programs that read and write a tile's slots. It gives the very numbers that
// their tapes give, but keeps them in the processor's registers.
class NativeCode {
 public:
  struct Stage {
    size_t entry;
    codegen::Tape calls;
  };
  struct Function {
    std::vector<Stage> stages;
    Index registers = 0;  // Of the machine.
  };

  // Of the widest vectors that it can use on this processor; 0 if there are none.
  static int best_vector_bytes();

  NativeCode(int vector_bytes, int tile_width);
  NativeCode(const NativeCode&) = delete;
  NativeCode& operator=(const NativeCode&) = delete;
  ~NativeCode();

  Function add(const codegen::Program& program, const Binding& binding);
  // After the last of those. Returns whether the system lets it run.
  bool finish();
  void run(const Stage& stage, NativeArguments arguments) const {
    arguments.literals = literals_.data();
    reinterpret_cast<void (*)(const NativeArguments*)>(start_ + stage.entry)(&arguments);
  }

 private:
  class Assembler;

  std::vector<double> literals_;
  std::unique_ptr<Assembler> assembler_;
  std::uint8_t* start_ = nullptr;
};

}  // namespace qrcuda::cpu
