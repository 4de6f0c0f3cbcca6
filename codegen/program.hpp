#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/system/state.hpp"
#include "core/system/system.hpp"

namespace qrcuda::codegen {

// The position of the instruction that computes it.
using Value = Index;

// Sum and Lnm do not occur: they are spelt out in other operators.
struct Instruction {
  Op op;
  std::array<Value, 3> inputs{};
  double number =
      0;  // A Literal's value, another leaf's slot, PowInt's exponent, or a Table's quantity.

  Index slot() const { return static_cast<Index>(number); }
  std::span<const Value> operands() const { return {inputs.data(), size_t(operand_count(op))}; }
  bool operator==(const Instruction&) const = default;
};

// Straight-line code for one instance of a form, with nothing computed twice or in vain.
struct Program {
  std::vector<Instruction> code;
  std::vector<Value> outputs;
};

// Keeps only what the outputs need.
Program pruned(std::span<const Instruction> code, std::vector<Value> outputs);

// Inlined shared constants fold further; loaded ones leave the code valid when they change.
enum class SharedConstants { Inline, Load };

// Outputs the residual.
Program residual_program(const Form& form, SharedConstants shared);

// Outputs the residual, its size (see add_size), and its derivative for each wanted slot.
Program gradient_program(const Form& form, const Flags& wanted_slots, SharedConstants shared);

// Where the form is linear or invertible in `slot`: outputs the root. Of two roots, it takes the
// one on the side of the slot's present value.
std::optional<Program> direct_program(const Form& form, Index slot);

}  // namespace qrcuda::codegen
