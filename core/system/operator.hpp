#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

namespace qrcuda {

// Counts and positions of variables, rows and matrix entries.
using Index = std::int32_t;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// clang-format off
enum class Op : std::int32_t {
  // Leaves. A Constant differs between the instances of a form; a Shared constant does not.
  Variable, Constant, Shared, Literal,
  // One operand. Hold has slope 0; Lnm is Log, continued by its tangent below lnm_knee.
  Neg, Abs, Sqrt, Cbrt, Exp, Log, Log10, Lnm, Sin, Cos, Tan, Asin, Acos, Atan,
  Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Floor, Ceil, Hold, Not, PowInt,
  // Two operands. Conditions are 1 or 0; And and Or ignore an operand that they do not need.
  Add, Sub, Mul, Div, Pow, Atan2, Min, Max,
  Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, And, Or,
  // Condition, then, else.
  Select,
  // Any number of operands.
  Sum,
  // The number of one of the system's tables, and its two inputs. It is no part of apply().
  Table
};
// clang-format on

inline constexpr double lnm_knee = 1e-8;

// Stands in for an infinite slope (sqrt at 0), so that Newton can leave such a point.
inline constexpr double steep_slope = 1e6;

// A row's size bounds its rounding error only while no divisor, condition or step could change sign
// by rounding, and no angle has lost its digits. Where an operand is nearer to that than this part
// of its own size, the size grows by a factor that leaves the verdict to ball arithmetic.
inline constexpr double least_margin = 0x1p-36;
inline constexpr double unbounded_factor = 0x1p120;

// Not for Sum.
constexpr int operand_count(Op op) {
  if (op < Op::Neg) return 0;
  if (op < Op::Add) return 1;
  return op < Op::Select ? 2 : 3;
}

// These cost several times what reading or writing a number does.
constexpr bool is_call(Op op) {
  return (op >= Op::Cbrt && op <= Op::Erf) || op == Op::Pow || op == Op::Atan2 || op == Op::Table;
}

// The name in messages; for a function of the C library, its name there.
std::string_view name_of(Op op);

// The value of every operator but the leaves, Sum and Table; PowInt takes its exponent in `b`. NaN
// in an operand that matters gives NaN. Inlined so that loops over a constant `op` vectorise.
template <class Real = double>
[[gnu::always_inline]] inline Real apply(Op op, std::type_identity_t<Real> a,
                                         std::type_identity_t<Real> b = 0,
                                         std::type_identity_t<Real> c = 0) {
  const auto truth = [](bool holds, Real x, Real y) {
    return std::isunordered(x, y) ? not_a_number : holds ? 1.0 : 0.0;
  };
  switch (op) {
    case Op::Neg: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Cbrt: return std::cbrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Log10: return std::log10(a);
    case Op::Lnm: return a > lnm_knee ? std::log(a) : a / lnm_knee + (std::log(lnm_knee) - 1);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Asinh: return std::asinh(a);
    case Op::Acosh: return std::acosh(a);
    case Op::Atanh: return std::atanh(a);
    case Op::Erf: return std::erf(a);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Hold: return a;
    case Op::Not: return truth(a == 0, a, a);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::PowInt:
    case Op::Pow: return std::pow(a, b);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Min: return std::isunordered(a, b) ? not_a_number : a <= b ? a : b;
    case Op::Max: return std::isunordered(a, b) ? not_a_number : a >= b ? a : b;
    case Op::Less: return truth(a < b, a, b);
    case Op::LessEqual: return truth(a <= b, a, b);
    case Op::Greater: return truth(a > b, a, b);
    case Op::GreaterEqual: return truth(a >= b, a, b);
    case Op::Equal: return truth(a == b, a, b);
    case Op::NotEqual: return truth(a != b, a, b);
    case Op::And: return a == 0 ? 0 : truth(b != 0, a, b);
    case Op::Or: return a == 0 ? truth(b != 0, b, b) : truth(true, a, a);
    case Op::Select: {
      // Apart, as two choices vectorise better than three ways.
      const Real chosen = a != 0 ? b : c;
      return std::isnan(a) ? a : chosen;
    }
    default: return not_a_number;
  }
}

}  // namespace qrcuda
