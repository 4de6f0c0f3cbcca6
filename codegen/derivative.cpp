#include "codegen/derivative.hpp"

#include <algorithm>
#include <numbers>

#include "core/system/interpolation.hpp"

namespace qrcuda::codegen {
namespace {

constexpr Value none = -1;

// A form often divides by one value many times, and divisions are slow to run and to compile.
Value over(ProgramBuilder& b, Value numerator, Value denominator) {
  return b.mul(numerator, b.div(b.literal(1), denominator));
}

// 1 / a, for a slope that may be infinite.
Value steep_reciprocal(ProgramBuilder& b, Value numerator, Value a) {
  const Value quotient = b.div(numerator, a);
  return b.select(a, quotient, b.literal(steep_slope));
}

// The slope of a function of one operand `a`, whose value is `y`.
Value unary_slope(ProgramBuilder& b, const Instruction& instruction, Value y) {
  const Value a = instruction.inputs[0];
  const Value one = b.literal(1);
  const auto square = [&](Value value) { return b.power(value, 2); };
  const auto over_root = [&](Value value) {
    return steep_reciprocal(b, one, b.apply(Op::Sqrt, value));
  };
  switch (instruction.op) {
    case Op::Neg: return b.literal(-1);
    case Op::Abs: {
      const Value negative = b.apply(Op::Less, a, b.literal(0));
      return b.select(negative, b.literal(-1), one);
    }
    case Op::Sqrt: return steep_reciprocal(b, b.literal(0.5), y);
    case Op::Cbrt: return steep_reciprocal(b, b.literal(1.0 / 3), square(y));
    case Op::Exp: return y;
    case Op::Log: return b.div(one, a);
    case Op::Log10: return b.div(b.literal(std::numbers::log10e), a);
    case Op::Sin: return b.apply(Op::Cos, a);
    case Op::Cos: return b.neg(b.apply(Op::Sin, a));
    case Op::Tan: return b.add(one, square(y));
    case Op::Asin: return over_root(b.sub(one, square(a)));
    case Op::Acos: return b.neg(over_root(b.sub(one, square(a))));
    case Op::Atan: return b.div(one, b.add(one, square(a)));
    case Op::Sinh: return b.apply(Op::Cosh, a);
    case Op::Cosh: return b.apply(Op::Sinh, a);
    case Op::Tanh: return b.power(b.apply(Op::Cosh, a), -2);
    case Op::Asinh: return over_root(b.add(square(a), one));
    case Op::Acosh: return over_root(b.sub(square(a), one));
    case Op::Atanh: return b.div(one, b.sub(one, square(a)));
    case Op::Erf: {
      const Value bell = b.apply(Op::Exp, b.neg(square(a)));
      return b.mul(b.literal(2 * std::numbers::inv_sqrtpi), bell);
    }
    case Op::PowInt: {
      const Value lower = b.power(a, instruction.slot() - 1);
      return b.mul(b.literal(instruction.number), lower);
    }
    default: return none;
  }
}

// Of base^exponent, whose value is `y`. Dividing by the base spares a second pow.
Value slope_in_base(ProgramBuilder& b, Value base, Value exponent, Value y) {
  const Value zero = b.literal(0);
  const Value one = b.literal(1);
  const Value up_to_one = b.select(exponent, b.literal(steep_slope), zero);
  const Value from_one = b.apply(Op::Equal, exponent, one);
  const Value at_zero = b.select(b.apply(Op::Less, exponent, one), up_to_one, from_one);
  return b.select(base, b.mul(exponent, b.div(y, base)), at_zero);
}

// In its input that is operand number `k`.
Value table_slope(ProgramBuilder& b, const Instruction& table, int k) {
  return b.look_up(table.inputs, k == 1 ? interpolation::FirstSlope : interpolation::SecondSlope);
}

// Whether an instruction passes on only one of its operands, so that the other may be undefined.
bool chooses(Op op) { return op == Op::Select || op == Op::Min || op == Op::Max; }

// The part of `adjoint` that the instruction at `y` hands to its operand number `k`.
Value share(ProgramBuilder& b, Value y, int k, Value adjoint) {
  const Instruction instruction = b[y];
  const auto [first, second, third] = instruction.inputs;
  const Value zero = b.literal(0);
  const auto where = [&](Value condition, bool taken) {
    return taken ? b.select(condition, adjoint, zero) : b.select(condition, zero, adjoint);
  };
  switch (instruction.op) {
    case Op::Add: return adjoint;
    case Op::Sub: return k == 0 ? adjoint : b.neg(adjoint);
    case Op::Mul: return b.mul(adjoint, k == 0 ? second : first);
    case Op::Div:
      return k == 0 ? over(b, adjoint, second) : b.neg(b.mul(over(b, adjoint, second), y));
    case Op::Pow:
      if (k == 0) return b.mul(adjoint, slope_in_base(b, first, second, y));
      return b.mul(adjoint, b.select(first, b.mul(y, b.apply(Op::Log, first)), zero));
    case Op::Atan2: {
      const Value first_squared = b.power(first, 2);
      const Value scaled = b.div(adjoint, b.add(first_squared, b.power(second, 2)));
      return k == 0 ? b.mul(scaled, second) : b.neg(b.mul(scaled, first));
    }
    case Op::Min: return where(b.apply(Op::LessEqual, first, second), k == 0);
    case Op::Max: return where(b.apply(Op::GreaterEqual, first, second), k == 0);
    case Op::Select: return k == 0 ? none : where(first, k == 1);
    case Op::Table: return k == 0 ? none : b.mul(adjoint, table_slope(b, instruction, k));
    default: {
      const Value slope = unary_slope(b, instruction, y);
      return slope == none ? none : b.mul(adjoint, slope);
    }
  }
}

// The rules of add_size(). A product or power of leaves needs no size of its own, as that is its
// magnitude; such a value is `plain`.
class Sizes {
 public:
  explicit Sizes(ProgramBuilder& builder) : b_(builder) {}

  Value add_up_to(Value root) {
    for (Value value = 0; value <= root; ++value) sizes_.push_back(rule_for(value));
    return of(root);
  }

 private:
  bool is_plain(Value value) const { return sizes_[value] == none; }
  Value abs(Value value) { return b_.apply(Op::Abs, value); }
  Value of(Value value) { return is_plain(value) ? abs(value) : sizes_[value]; }
  Value larger(Value first, Value second) {
    if (first == none || second == none) return std::max(first, second);
    return b_.apply(Op::Max, first, second);
  }
  // The part of the size of `y` that it has from a factor, divisor or base.
  Value through(Value operand, Value y) {
    if (is_plain(operand)) return none;
    const Value part = b_.mul(sizes_[operand], abs(over(b_, y, operand)));
    return b_.select(operand, part, b_.literal(0));
  }
  Value times(Value operand, Value factor) {
    return is_plain(operand) ? none : b_.mul(sizes_[operand], abs(factor));
  }
  Value chosen(Value condition, Value then, Value otherwise) {
    return b_.select(condition, of(then), of(otherwise));
  }

  // Whether rounding in something of this size could bridge a distance.
  Value is_near(Value size, Value distance) {
    return b_.apply(Op::Greater, b_.mul(size, b_.literal(least_margin)), abs(distance));
  }
  Value widened(Value size) { return b_.mul(size, b_.literal(1 / std::sqrt(least_margin))); }
  Value unbounded_if(Value condition, Value size) {
    return b_.select(condition, b_.mul(size, b_.literal(unbounded_factor)), size);
  }
  Value near_pole(Value divisor, Value size) {
    return is_plain(divisor) ? size : unbounded_if(is_near(sizes_[divisor], divisor), size);
  }
  // Near a hole, where both sides have cancelled, their margins multiply.
  Value near_hole(Value dividend, Value divisor, Value size) {
    if (is_plain(dividend) || is_plain(divisor)) return near_pole(divisor, size);
    const Value enlarged = widened(sizes_[divisor]);
    const Value has_cancelled = is_near(widened(sizes_[dividend]), dividend);
    return unbounded_if(is_near(b_.select(has_cancelled, enlarged, sizes_[divisor]), divisor),
                        size);
  }
  // Of a condition or a step. Its margin has to outlast the last correction, but an exact tie is no
  // rounding error.
  Value of_step(Value y, Value size, Value distance) {
    const Value is_unsure = b_.select(distance, is_near(widened(size), distance), b_.literal(0));
    return b_.select(is_unsure, b_.literal(unbounded_factor), abs(y));
  }
  Value of_choice(Value condition, Value then, Value otherwise) {
    const Value size = chosen(condition, then, otherwise);
    if (is_plain(condition)) return size;
    return unbounded_if(b_.apply(Op::GreaterEqual, of(condition), b_.literal(unbounded_factor)),
                        size);
  }
  // Where rounding may have decided it, the other operand's rounding counts too.
  Value of_switch(Value takes_first, Value first, Value second) {
    const Value either = larger(of(first), of(second));
    return b_.select(is_near(either, b_.sub(first, second)), either,
                     chosen(takes_first, first, second));
  }
  Value of_function(Value y) {
    const Instruction instruction = b_[y];
    const Value slope = unary_slope(b_, instruction, y);
    return slope == none ? none : larger(abs(y), b_.mul(of(instruction.inputs[0]), abs(slope)));
  }

  Value of_power(Value y, Value base, Value exponent) {
    if (b_[exponent].op > Op::Variable && b_[exponent].op <= Op::Literal) return through(base, y);
    const Value slope = b_.select(base, b_.mul(y, b_.apply(Op::Log, abs(base))), b_.literal(0));
    return larger(larger(abs(y), through(base, y)), b_.mul(of(exponent), abs(slope)));
  }

  Value of_table(const Instruction& table) {
    Value size = b_.look_up(table.inputs, interpolation::Magnitude);
    for (const int k : {1, 2}) {
      if (!b_.is_literal(table.inputs[k], 0))
        size = larger(size, b_.mul(of(table.inputs[k]), abs(table_slope(b_, table, k))));
    }
    return size;
  }

  Value rule_for(Value y) {
    const Instruction instruction = b_[y];
    const auto [a, b, c] = instruction.inputs;
    switch (instruction.op) {
      case Op::Add:
      case Op::Sub: return b_.add(of(a), of(b));
      case Op::Neg:
      case Op::Abs:
      case Op::Hold: return sizes_[a];
      case Op::Mul: return larger(times(a, b), times(b, a));
      case Op::Div:
        if (is_plain(a) && is_plain(b)) return none;
        return near_hole(a, b,
                         b_.mul(larger(sizes_[a], times(b, y)), abs(over(b_, b_.literal(1), b))));
      case Op::Sqrt:
      case Op::Cbrt: return through(a, y);
      case Op::PowInt: return instruction.number < 0 ? near_pole(a, through(a, y)) : through(a, y);
      case Op::Pow: return near_pole(a, of_power(y, a, b));
      case Op::Min: return of_switch(b_.apply(Op::LessEqual, a, b), a, b);
      case Op::Max: return of_switch(b_.apply(Op::GreaterEqual, a, b), a, b);
      case Op::Select: return of_choice(a, b, c);
      case Op::Table: return of_table(instruction);
      case Op::Sin:
      case Op::Cos:
      case Op::Tan: return unbounded_if(is_near(of(a), b_.literal(1)), of_function(y));
      case Op::Floor:
      case Op::Ceil: {
        // A number that has lost its fraction ties by rounding alone.
        const Value fraction = b_.sub(a, b_.apply(Op::Floor, b_.add(a, b_.literal(0.5))));
        return unbounded_if(is_near(of(a), b_.literal(1)), of_step(y, of(a), fraction));
      }
      case Op::Not: return larger(abs(y), sizes_[a]);
      case Op::And:
      case Op::Or:
        return larger(
            abs(y), b_.select(b_.apply(Op::Equal, a, b_.literal(instruction.op == Op::Or ? 1 : 0)),
                              of(a), larger(of(a), of(b))));
      default:
        if (instruction.op < Op::Less) return of_function(y);
        return of_step(y, b_.add(of(a), of(b)), b_.sub(a, b));
    }
  }

  ProgramBuilder& b_;
  std::vector<Value> sizes_;
};

}  // namespace

std::vector<Value> add_gradient(ProgramBuilder& builder, Value root, const Flags& wanted_slots) {
  const Flags depends = builder.dependents(wanted_slots, root);
  std::vector<Value> adjoints(root + 1, none);
  Flags in_branch(root + 1, 0);
  std::vector<Value> by_slot(wanted_slots.size(), builder.literal(0));
  adjoints[root] = builder.literal(1);
  for (Value value = root; value >= 0; --value) {
    const Value adjoint = adjoints[value];
    if (adjoint == none) continue;
    const Instruction instruction = builder[value];
    if (instruction.op == Op::Variable) by_slot[instruction.slot()] = adjoint;
    const bool is_sum =
        instruction.op == Op::Add || instruction.op == Op::Sub || instruction.op == Op::Neg;
    for (int k = 0; k < operand_count(instruction.op); ++k) {
      const Value input = instruction.inputs[k];
      Value part = depends[input] != 0 ? share(builder, value, k, adjoint) : none;
      if (part == none) continue;
      // In a branch not taken the adjoint is 0 but the slope may be NaN, and their product too.
      if (in_branch[value] != 0 && !is_sum) {
        part = builder.select(adjoint, part, builder.literal(0));
      }
      if (in_branch[value] != 0 || chooses(instruction.op)) in_branch[input] = 1;
      adjoints[input] = adjoints[input] == none ? part : builder.add(adjoints[input], part);
    }
  }
  std::vector<Value> gradient;
  for (size_t slot = 0; slot < wanted_slots.size(); ++slot) {
    if (wanted_slots[slot] != 0) gradient.push_back(by_slot[slot]);
  }
  return gradient;
}

Value add_size(ProgramBuilder& builder, Value root) { return Sizes(builder).add_up_to(root); }

}  // namespace qrcuda::codegen
