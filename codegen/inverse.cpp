#include "codegen/inverse.hpp"

namespace qrcuda::codegen {
namespace {

Value with_sign_of(ProgramBuilder& b, Value model, Value magnitude) {
  const Value negative = b.apply(Op::Less, model, b.literal(0));
  return b.select(negative, b.neg(magnitude), magnitude);
}

std::optional<Value> undo_unary(ProgramBuilder& b, const Instruction& instruction, Value target) {
  const Value a = instruction.inputs[0];
  switch (instruction.op) {
    case Op::Neg: return b.neg(target);
    case Op::Abs: return with_sign_of(b, a, target);
    case Op::Sqrt: return b.power(target, 2);
    case Op::Cbrt: return b.power(target, 3);
    case Op::Exp: return b.apply(Op::Log, target);
    case Op::Log: return b.apply(Op::Exp, target);
    case Op::Log10: return b.apply(Op::Pow, b.literal(10), target);
    case Op::Asin: return b.apply(Op::Sin, target);
    case Op::Acos: return b.apply(Op::Cos, target);
    case Op::Atan: return b.apply(Op::Tan, target);
    case Op::Sinh: return b.apply(Op::Asinh, target);
    case Op::Tanh: return b.apply(Op::Atanh, target);
    case Op::Asinh: return b.apply(Op::Sinh, target);
    case Op::Atanh: return b.apply(Op::Tanh, target);
    case Op::PowInt: {
      const Value magnitude = b.apply(Op::Abs, target);
      const Value root = b.apply(Op::Pow, magnitude, b.literal(1 / instruction.number));
      return with_sign_of(b, instruction.slot() % 2 == 0 ? a : target, root);
    }
    default: return std::nullopt;
  }
}

// The value that one operand must have for the instruction to give `target`.
std::optional<Value> undo(ProgramBuilder& b, const Instruction& instruction, bool first,
                          Value target) {
  const Value other = instruction.inputs[first ? 1 : 0];
  switch (instruction.op) {
    case Op::Add: return b.sub(target, other);
    case Op::Sub: return first ? b.add(target, other) : b.sub(other, target);
    case Op::Mul: return b.div(target, other);
    case Op::Div: return first ? b.mul(target, other) : b.div(other, target);
    case Op::Pow: {
      if (first) return b.apply(Op::Pow, target, b.div(b.literal(1), other));
      const Value logarithm = b.apply(Op::Log, target);
      return b.div(logarithm, b.apply(Op::Log, other));
    }
    default: return undo_unary(b, instruction, target);
  }
}

}  // namespace

std::optional<Value> add_inverse(ProgramBuilder& builder, Value root, const Flags& slot) {
  const Flags depends = builder.dependents(slot, root);
  if (depends[root] == 0) return std::nullopt;
  std::optional<Value> target = builder.literal(0);
  for (Instruction at = builder[root]; target && at.op != Op::Variable;) {
    const bool first = depends[at.inputs[0]] != 0;
    if (first && operand_count(at.op) > 1 && depends[at.inputs[1]] != 0) return std::nullopt;
    target = undo(builder, at, first, *target);
    at = builder[at.inputs[first ? 0 : 1]];
  }
  return target;
}

}  // namespace qrcuda::codegen
