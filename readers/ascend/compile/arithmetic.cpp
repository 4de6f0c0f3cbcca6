#include "readers/ascend/compile/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "readers/ascend/parse/cures.hpp"

namespace qrcuda::ascend {
namespace {

[[noreturn]] void fail_operands(Value a, Value b, Position position) {
  throw Error(position, fmt::format("this operator does not take {} and {}", describe(a.kind),
                                    describe(b.kind)));
}

Value integer_arithmetic(Operator op, Value left, Value right, Position position) {
  const std::int64_t a = left.bits, b = right.bits;
  if (op == Operator::Divide && b == 0) throw Error(position, "division of integers by zero");
  const auto x = static_cast<long double>(a);
  const long double exact = op == Operator::Plus     ? x + b
                            : op == Operator::Minus  ? x - b
                            : op == Operator::Times  ? x * b
                            : op == Operator::Divide ? x / b
                                                     : std::pow(x, b);
  if (!(std::fabs(exact) < 0x1p62L)) throw Error(position, "this integer is too large");
  Value result = Value::of_integer(static_cast<std::int64_t>(exact));
  result.is_truncated = left.is_truncated || right.is_truncated || result.bits != exact;
  return result;
}

Value real_arithmetic(Pool& pool, Operator op, Value a, Value b, Position position) {
  const double x = real_of(a, position);
  const double y = real_of(b, position);
  if (op == Operator::Times) {
    return Value::of_real(x * y, pool.units.product(a.dimension, b.dimension));
  }
  if (op == Operator::Divide) {
    return Value::of_real(x / y, pool.units.product(a.dimension, b.dimension, -1));
  }
  if (op == Operator::Power) {
    const std::optional<Dimension> dimension = pool.units.power(a.dimension, y);
    if (dimension && Units::agree(b.dimension, dimensionless)) {
      return Value::of_real(std::pow(x, y), *dimension);
    }
  } else if (Units::agree(a.dimension, b.dimension)) {
    return Value::of_real(op == Operator::Plus ? x + y : x - y,
                          a.dimension == any_dimension ? b.dimension : a.dimension);
  }
  throw Error(position,
              fmt::format("the dimensions of {} and {} do not fit", pool.spell(a), pool.spell(b)));
}

// A bare 0 fits any dimension, as in max(0, flow).
Value extremum(Pool& pool, Operator op, Value a, Value b, Position position) {
  if (a.kind == Value::Kind::Integer && b.kind == Value::Kind::Integer)
    return (a.bits < b.bits) == (op == Operator::Minimum) ? a : b;
  for (Value* operand : {&a, &b}) {
    if (operand->number() == 0 && operand->dimension == dimensionless)
      operand->dimension = any_dimension;
  }
  const Dimension dimension = real_arithmetic(pool, Operator::Plus, a, b, position).dimension;
  return Value::of_real(apply(op == Operator::Minimum ? Op::Min : Op::Max, a.number(), b.number()),
                        dimension);
}

Value set_arithmetic(Pool& pool, Operator op, Value a, Value b, Position position) {
  const std::vector<Value>& x = a.set().members;
  const std::vector<Value>& y = b.set().members;
  if (op > Operator::Times) fail_operands(a, b, position);
  if (!x.empty() && !y.empty() && x[0].kind != y[0].kind) {
    throw Error(position, "a set holds integers or symbols, not both");
  }
  std::vector<Value> members;
  const auto out = std::back_inserter(members);
  if (op == Operator::Plus) std::ranges::set_union(x, y, out, comes_before);
  if (op == Operator::Minus) std::ranges::set_difference(x, y, out, comes_before);
  if (op == Operator::Times) std::ranges::set_intersection(x, y, out, comes_before);
  return pool.set(std::move(members));
}

bool compare(Operator op, Value a, Value b, Position position) {
  const bool asks_equal = op == Operator::Equal || op == Operator::Same;
  const bool asks_unequal = op == Operator::Unequal || op == Operator::Different;
  std::partial_ordering order = std::partial_ordering::unordered;
  if (a.kind == Value::Kind::Integer && b.kind == Value::Kind::Integer) {
    order = a.bits <=> b.bits;
  } else if (a.is_number() && b.is_number()) {
    order = real_of(a, position) <=> real_of(b, position);
  } else if (a.kind == Value::Kind::Symbol && b.kind == Value::Kind::Symbol) {
    order = *a.symbol() <=> *b.symbol();
  } else if (a.kind == b.kind && (asks_equal || asks_unequal)) {
    order = a.bits <=> b.bits;
  } else {
    fail_operands(a, b, position);
  }
  switch (op) {
    case Operator::Less: return std::is_lt(order);
    case Operator::LessEqual: return std::is_lteq(order);
    case Operator::Greater: return std::is_gt(order);
    case Operator::GreaterEqual: return std::is_gteq(order);
    default: return std::is_eq(order) == asks_equal;
  }
}

}  // namespace

double real_of(Value value, Position position) {
  if (!value.is_truncated) return value.number();
  throw Error(position,
              fmt::format("a division of integers has dropped its remainder, which leaves {} where "
                          "a real is needed; write 1.0/2 for 1/2, or assign it to an integer first",
                          value.bits));
}

Value apply_binary(Pool& pool, Operator op, Value a, Value b, Position position) {
  if (op <= Operator::Power) {
    if (a.kind == Value::Kind::Integer && b.kind == Value::Kind::Integer) {
      return integer_arithmetic(op, a, b, position);
    }
    if (a.is_number() && b.is_number()) return real_arithmetic(pool, op, a, b, position);
    if (a.kind == Value::Kind::Set && b.kind == Value::Kind::Set)
      return set_arithmetic(pool, op, a, b, position);
  } else if (op == Operator::Minimum || op == Operator::Maximum) {
    if (a.is_number() && b.is_number()) return extremum(pool, op, a, b, position);
  } else if (op == Operator::In) {
    if (a.is_subscript() && b.kind == Value::Kind::Set)
      return Value::of_boolean(b.set().contains(a));
  } else if (op != Operator::And && op != Operator::Or) {
    return Value::of_boolean(compare(op, a, b, position));
  } else if (a.kind == Value::Kind::Boolean && b.kind == Value::Kind::Boolean) {
    return Value::of_boolean(op == Operator::And ? a.is_true() && b.is_true()
                                                 : a.is_true() || b.is_true());
  }
  fail_operands(a, b, position);
}

Value apply_unary(Pool& pool, const Expr& operation, Value a) {
  if (operation.op == Operator::Not ? a.kind != Value::Kind::Boolean : !a.is_number()) {
    throw Error(operation.position, fmt::format("this does not take {}", describe(a.kind)));
  }
  if (operation.op == Operator::Not) return Value::of_boolean(!a.is_true());
  if (operation.op == Operator::Minus) return negated(a);
  if (operation.op != Operator::Function) {
    const Value exponent = Value::of_real(operation.op == Operator::Square ? 2 : 3);
    return real_arithmetic(pool, Operator::Power, a, exponent, operation.position);
  }
  const std::optional<Dimension> dimension =
      dimension_of_function(pool.units, operation.function, a.dimension);
  if (!dimension) {
    throw Error(operation.position,
                fmt::format("this function does not take the dimension of {}", pool.spell(a)));
  }
  return Value::of_real(apply(operation.function, real_of(a, operation.position)), *dimension);
}

std::optional<Dimension> dimension_of_function(Units& units, Op function, Dimension operand) {
  switch (function) {
    case Op::Abs:
    case Op::Hold: return operand;
    case Op::Sqrt: return units.power(operand, 0.5);
    case Op::Cbrt: return units.power(operand, 1.0 / 3);
    case Op::Sin:
    case Op::Cos:
    case Op::Tan:
      if (operand == units.angle()) return dimensionless;
      break;
    default: break;
  }
  if (!Units::agree(operand, dimensionless)) return std::nullopt;
  const bool gives_angle = function == Op::Asin || function == Op::Acos || function == Op::Atan;
  return gives_angle ? units.angle() : dimensionless;
}

Value converted(Pool& pool, Value value, Value::Kind kind, Value old, Position position) {
  if (kind == Value::Kind::Real && value.is_number()) {
    if (!Units::agree(value.dimension, old.dimension)) {
      const std::string wanted = pool.units.as_written(old.dimension);
      throw Error(position, fmt::format("{} has the wrong dimension: {}{}", pool.spell(value),
                                        wanted.empty() ? "a plain number is needed"
                                                       : "it needs units like {" + wanted + '}',
                                        pool.units.spell(old.dimension) == "K"
                                            ? cure_of_temperature(pool.units[value.unit].text)
                                            : ""));
    }
    const bool is_wild = value.dimension == any_dimension;
    Value result =
        Value::of_real(real_of(value, position), is_wild ? old.dimension : value.dimension);
    result.unit = is_wild || value.unit == 0 ? old.unit : value.unit;
    return result;
  }
  if (kind == Value::Kind::Boolean && value.kind == Value::Kind::Integer) {
    return Value::of_boolean(value.bits != 0);
  }
  value.is_truncated = false;  // Where an integer is wanted, that was meant.
  if (kind == value.kind) return value;
  throw Error(position,
              fmt::format("{} is needed here, not {}", describe(kind), describe(value.kind)));
}

Value converted_constant(Pool& pool, Value value, const Type& type, Value old, Position position) {
  if (type.slot_kinds[0] == Value::Kind::Set && value.is_subscript()) value = pool.set({value});
  value = converted(pool, value, type.slot_kinds[0], old, position);
  if (value.kind == Value::Kind::Set && !value.set().members.empty() &&
      value.set().members[0].kind != type.member_kind) {
    throw Error(position, fmt::format("this does not fit a {}", *type.name));
  }
  return value;
}

}  // namespace qrcuda::ascend
