#include "codegen/program_builder.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/system/interpolation.hpp"

namespace qrcuda::codegen {
namespace {

bool has_exact_reciprocal(const Instruction& divisor) {
  int exponent = 0;
  return divisor.op == Op::Literal && std::isnormal(divisor.number) &&
         std::fabs(std::frexp(divisor.number, &exponent)) == 0.5;
}

}  // namespace

Value ProgramBuilder::apply(Op op, Value a, Value b, Value c) {
  const Instruction instruction{op, {a, b, c}};
  if (std::ranges::all_of(instruction.operands(),
                          [&](Value input) { return code_[input].op == Op::Literal; })) {
    return literal(qrcuda::apply(op, code_[a].number, code_[b].number, code_[c].number));
  }
  if (const std::optional<Value> simpler = simplify(op, a, b, c)) return *simpler;
  if ((op == Op::Add || op == Op::Mul) && a > b) return intern({op, {b, a}});
  return intern(instruction);
}

Value ProgramBuilder::power(Value base, Index exponent) {
  if (code_[base].op == Op::Literal) return literal(std::pow(code_[base].number, exponent));
  if (exponent == 0) return literal(1);
  if (exponent == 1) return base;
  return intern({Op::PowInt, {base}, double(exponent)});
}

Value ProgramBuilder::add_form(const Form& form, SharedConstants shared, Index slot,
                               Value replacement) {
  std::vector<Value> stack;
  for (const Node node : form.nodes) {
    const size_t first = stack.size() - node.operands();
    Value value = replacement;
    if (node.op == Op::Shared && shared == SharedConstants::Inline) {
      value = literal(form.shared[node.argument]);
    } else if (node != Node{Op::Variable, slot}) {
      value = add_node(node, std::span(stack).subspan(first));
    }
    stack.resize(first);
    stack.push_back(value);
  }
  return stack.back();
}

Flags ProgramBuilder::dependents(const Flags& slots, Value last) const {
  Flags depends(last + 1, 0);
  for (Value value = 0; value <= last; ++value) {
    if (code_[value].op == Op::Variable) depends[value] = slots[code_[value].slot()];
    for (const Value input : code_[value].operands()) depends[value] |= depends[input];
  }
  return depends;
}

Value& ProgramBuilder::entry_for(const Instruction& instruction) {
  // Adding 0 makes -0 and 0 alike, as they compare.
  auto hash =
      std::bit_cast<std::uint64_t>(instruction.number + 0.0) + std::uint64_t(instruction.op);
  for (const Value input : instruction.inputs)
    hash = (std::rotl(hash, 29) + input) * 0x9E3779B97F4A7C15;
  for (size_t k = hash >> 32;; ++k) {
    Value& entry = known_[k & (known_.size() - 1)];
    if (entry < 0 || code_[entry] == instruction) return entry;
  }
}

Value ProgramBuilder::intern(const Instruction& instruction) {
  if (2 * code_.size() >= known_.size()) {
    known_.assign(std::max<size_t>(256, 4 * known_.size()), -1);
    for (Value value = 0; value < std::ssize(code_); ++value) entry_for(code_[value]) = value;
  }
  Value& entry = entry_for(instruction);
  if (entry < 0) {
    entry = static_cast<Value>(code_.size());
    code_.push_back(instruction);
  }
  return entry;
}

Value ProgramBuilder::add_node(Node node, std::span<const Value> operands) {
  if (operands.empty()) return intern({node.op, {}, double(node.argument)});
  const Value a = operands[0];
  switch (node.op) {
    case Op::PowInt: return power(a, node.argument);
    case Op::Table: return look_up({a, operands[1], operands[2]}, interpolation::Value);
    case Op::Sum:
      return std::accumulate(operands.begin() + 1, operands.end(), a,
                             [&](Value sum, Value term) { return add(sum, term); });
    case Op::Lnm: {
      const Value above = apply(Op::Greater, a, literal(lnm_knee));
      const Value logarithm = apply(Op::Log, a);
      const Value rise = mul(a, literal(1 / lnm_knee));
      return select(above, logarithm, add(rise, literal(std::log(lnm_knee) - 1)));
    }
    default:
      return apply(node.op, a, operands.size() > 1 ? operands[1] : 0,
                   operands.size() > 2 ? operands[2] : 0);
  }
}

// No rule may hide an undefined operand, so 0 * a and a - a stay.
std::optional<Value> ProgramBuilder::simplify(Op op, Value a, Value b, Value c) {
  const Instruction first = code_[a];
  switch (op) {
    case Op::Neg:
      if (first.op == Op::Neg) return first.inputs[0];
      return std::nullopt;
    case Op::Abs:
      if (first.op == Op::Neg) return apply(Op::Abs, first.inputs[0]);
      if (first.op == Op::Abs || first.op == Op::Exp || first.op == Op::Sqrt) return a;
      return std::nullopt;
    case Op::Select:
      if (first.op == Op::Literal && !std::isnan(first.number)) return first.number != 0 ? b : c;
      return std::nullopt;
    case Op::Pow: return simplify_power(a, b);
    default: return simplify_arithmetic(op, a, b);
  }
}

std::optional<Value> ProgramBuilder::simplify_arithmetic(Op op, Value a, Value b) {
  const Instruction first = code_[a];
  const Instruction second = code_[b];
  if (op == Op::Add || op == Op::Sub) {
    if (is_literal(b, 0)) return a;
    if (is_literal(a, 0)) return op == Op::Add ? b : neg(b);
    if (second.op == Op::Neg) return apply(op == Op::Add ? Op::Sub : Op::Add, a, second.inputs[0]);
    if (first.op == Op::Neg && op == Op::Add) return sub(b, first.inputs[0]);
  } else if (op == Op::Mul || op == Op::Div) {
    if (is_literal(b, 1)) return a;
    if (is_literal(b, -1)) return neg(a);
    if (op == Op::Div && has_exact_reciprocal(second)) return mul(a, literal(1 / second.number));
    if (op == Op::Mul && (is_literal(a, 1) || is_literal(a, -1))) return mul(b, a);
    // Signs move outwards, where sums absorb them.
    if (first.op == Op::Neg) return neg(apply(op, first.inputs[0], b));
    if (second.op == Op::Neg) return neg(apply(op, a, second.inputs[0]));
  }
  return std::nullopt;
}

std::optional<Value> ProgramBuilder::simplify_power(Value base, Value exponent) {
  if (is_literal(exponent, 0.5)) return apply(Op::Sqrt, base);
  if (is_literal(exponent, 1.5)) return mul(base, apply(Op::Sqrt, base));
  return std::nullopt;
}

}  // namespace qrcuda::codegen
