#pragma once

#include <optional>

#include "codegen/program.hpp"

namespace qrcuda::codegen {

// Builds a program, simplifying each instruction and reusing any that exists already.
class ProgramBuilder {
 public:
  Value literal(double value) { return intern({Op::Literal, {}, value}); }
  Value variable(Index slot) { return intern({Op::Variable, {}, double(slot)}); }
  Value apply(Op op, Value a, Value b = 0, Value c = 0);
  Value power(Value base, Index exponent);
  Value look_up(std::array<Value, 3> operands, int quantity) {
    return intern({Op::Table, operands, double(quantity)});
  }
  Value neg(Value a) { return apply(Op::Neg, a); }
  Value add(Value a, Value b) { return apply(Op::Add, a, b); }
  Value sub(Value a, Value b) { return apply(Op::Sub, a, b); }
  Value mul(Value a, Value b) { return apply(Op::Mul, a, b); }
  Value div(Value a, Value b) { return apply(Op::Div, a, b); }
  // `then` where the condition is not 0.
  Value select(Value condition, Value then, Value otherwise) {
    return apply(Op::Select, condition, then, otherwise);
  }

  // The form's value, optionally with `replacement` in place of a variable slot.
  Value add_form(const Form& form, SharedConstants shared, Index slot = -1, Value replacement = 0);

  size_t size() const { return code_.size(); }
  Instruction operator[](Value value) const { return code_[value]; }
  bool is_literal(Value value, double number) const {
    return code_[value].op == Op::Literal && code_[value].number == number;
  }
  // For each value up to `last`: whether it uses one of these variable slots.
  Flags dependents(const Flags& slots, Value last) const;

  Program finish(std::vector<Value> outputs) const { return pruned(code_, std::move(outputs)); }

 private:
  Value& entry_for(const Instruction& instruction);
  Value intern(const Instruction& instruction);
  Value add_node(Node node, std::span<const Value> operands);
  std::optional<Value> simplify(Op op, Value a, Value b, Value c);
  std::optional<Value> simplify_arithmetic(Op op, Value a, Value b);
  std::optional<Value> simplify_power(Value base, Value exponent);

  std::vector<Instruction> code_;
  std::vector<Value> known_;  // An open hash table of the code; -1 where it is empty.
};

}  // namespace qrcuda::codegen
