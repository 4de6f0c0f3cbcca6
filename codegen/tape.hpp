#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "codegen/program.hpp"

namespace qrcuda::codegen {

// A program for the CPU's register machine, where a register holds a tile of instances.
struct Tape {
  // Where a step's operands come from.
  enum class Shape : std::uint8_t {
    Registers,    // op(a, b, c); a Literal fills its register, and PowInt and Table use the number.
    NumberFirst,  // number op a
    NumberSecond,   // a op number
    ProductFirst,   // (a * b) op c, for Add and Sub
    ProductSecond,  // c op (a * b)
    ScaledSum,      // a * number + c
    OfMagnitude,    // a op |b|, for Add and Mul
    OfMagnitudes,   // |a| op |b|
    SameBase,       // Pow, where the Pow before had the same a
  };
  struct Step {
    Op op;
    Shape shape;
    Index result, a, b, c;
    double number;
  };

  // The first registers hold the form's variable slots and then its constant slots. No step
  // overwrites them.
  Index registers = 0;
  std::vector<Step> steps;
  std::vector<Index> outputs;
  const Tables* tables = nullptr;  // The form's.
  // For a callback form, in place of the steps.
  std::function<void(double* const* registers, int lanes)> call;
};

// The program's shared constants must be inline.
Tape make_tape(const Program& program, const Form& form);

}  // namespace qrcuda::codegen
