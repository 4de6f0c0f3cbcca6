#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codegen/tape.hpp"

namespace qrcuda::cpu {

// Instances per register: enough to hide the cost of decoding a step, few enough for the L1 cache.
inline constexpr int tile_size = 128;

struct alignas(64) Register {
  double lane[tile_size];
};

// The tape interpreter, compiled for one instruction set.
struct InstructionSet {
  std::string_view name;
  void (*run)(const codegen::Tape& tape, double* const* registers, int lanes);
};

// Those that this processor has, best first.
std::span<const InstructionSet> instruction_sets();

// Runs tapes over tiles. Begin, fill the input registers, pad them, run, and read the outputs.
class Machine {
 public:
  explicit Machine(const InstructionSet& set = instruction_sets().front()) : set_(set) {}

  void begin(const codegen::Tape& tape) { begin(tape.registers); }
  // They lie one after another.
  void begin(Index registers) {
    if (std::ssize(storage_) < registers) {
      storage_.resize(registers);
      registers_.resize(registers);
    }
    for (Index k = 0; k < registers; ++k) registers_[k] = storage_[k].lane;
  }
  double* operator[](Index index) { return registers_[index]; }
  // Until the next begin(), an input is read where it lies. It must be a whole tile.
  void borrow(Index input, const double* lanes) { registers_[input] = const_cast<double*>(lanes); }

  // Vectors run past the last instance; repeating it keeps them off the slow paths of libm.
  void pad(Index index, int lanes) {
    for (int k = lanes; k < padded(lanes); ++k) (*this)[index][k] = (*this)[index][lanes - 1];
  }
  void run(const codegen::Tape& tape, int lanes) {
    if (tape.call) return tape.call(registers_.data(), lanes);
    set_.run(tape, registers_.data(), padded(lanes));
  }

 private:
  static int padded(int lanes) { return (lanes + 7) & ~7; }

  InstructionSet set_;
  std::vector<Register> storage_;
  std::vector<double*> registers_;
};

// The calling thread's own.
Machine& thread_machine();

}  // namespace qrcuda::cpu
