#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codegen/tape.hpp"

namespace qrcuda::cpu {

// Instances per register: enough to hide the cost of decoding a step, few enough for the L1 cache.
inline constexpr int tile_size = 64;

struct alignas(64) Register {
  double lane[tile_size];
};

// The tape interpreter, compiled for one instruction set.
struct InstructionSet {
  std::string_view name;
  void (*run)(const codegen::Tape& tape, Register* registers, int lanes);
};

// Those that this processor has, best first.
std::span<const InstructionSet> instruction_sets();

// Runs tapes over tiles. Fill the input registers, pad them, run, and read the outputs.
class Machine {
 public:
  explicit Machine(const InstructionSet& set = instruction_sets().front()) : set_(set) {}

  // Makes room for a tape's registers, and keeps their contents.
  void reserve(const codegen::Tape& tape) {
    if (std::ssize(registers_) < tape.registers) registers_.resize(tape.registers);
  }
  double* operator[](Index index) { return registers_[index].lane; }

  // Vectors run past the last instance; repeating it keeps them off the slow paths of libm.
  void pad(Index index, int lanes) {
    for (int k = lanes; k < padded(lanes); ++k) (*this)[index][k] = (*this)[index][lanes - 1];
  }
  void run(const codegen::Tape& tape, int lanes) {
    set_.run(tape, registers_.data(), padded(lanes));
  }

 private:
  static int padded(int lanes) { return (lanes + 7) & ~7; }

  InstructionSet set_;
  std::vector<Register> registers_;
};

// The calling thread's own.
Machine& thread_machine();

}  // namespace qrcuda::cpu
