#include "kernels/balls/operators.hpp"

#include <arb_hypgeom.h>

#include <algorithm>

namespace qrcuda::balls {
namespace {

using Function = void (*)(arb_ptr, arb_srcptr, slong);

Function function_for(Op op) {
  switch (op) {
    case Op::Exp: return arb_exp;
    case Op::Log: return arb_log;
    case Op::Sin: return arb_sin;
    case Op::Cos: return arb_cos;
    case Op::Tan: return arb_tan;
    case Op::Asin: return arb_asin;
    case Op::Acos: return arb_acos;
    case Op::Atan: return arb_atan;
    case Op::Sinh: return arb_sinh;
    case Op::Cosh: return arb_cosh;
    case Op::Tanh: return arb_tanh;
    case Op::Asinh: return arb_asinh;
    case Op::Acosh: return arb_acosh;
    case Op::Atanh: return arb_atanh;
    case Op::Erf: return arb_hypgeom_erf;
    case Op::Floor: return arb_floor;
    default: return arb_ceil;
  }
}

void cut_at_zero(Ball& y) {
  if (y.is_finite()) arb_nonnegative_part(y, y);
}

// A ball that reaches over the end of a domain stands for its part within. Where the values end
// too, their ball must not reach beyond, or a row could seem to come nearer to 0 than it does.
void enclose_power(Ball& y, const Ball& base, const Ball& exponent, slong precision) {
  if (!base.has_zero() || base.is_zero() || arb_is_positive(exponent) == 0) {
    Ball whole;
    arb_set_d(whole, std::round(exponent.midpoint()));
    const bool is_whole = arb_is_negative(base) != 0 && arb_contains(exponent, whole) != 0;
    arb_pow(y, base, is_whole ? whole : exponent, precision);
  } else {
    Ball largest;
    arb_get_abs_ubound_arf(largest.centre(), base, precision);
    arb_pow(largest, largest, exponent, precision);
    arb_zero(y);
    arb_add_error(y, largest);
  }
  if (arb_is_nonnegative(base) != 0 || arb_contains_int(exponent) == 0) cut_at_zero(y);
}

void enclose_whole_power(Ball& y, const Ball& base, Index exponent, slong precision) {
  arb_pow_ui(y, base, std::abs(exponent), precision);
  if (exponent % 2 == 0) cut_at_zero(y);
  if (exponent < 0) arb_inv(y, y, precision);
}

// The inverse functions are monotone, so their values at the ends of the ball bound the rest.
void enclose_inverse(Ball& y, Op op, const Ball& a, slong precision) {
  Ball low, high;
  arb_get_interval_arf(low.centre(), high.centre(), a, precision);
  if (op == Op::Acosh && arf_cmp_si(low.centre(), 1) < 0) arb_one(low);
  if (op != Op::Acosh && arf_cmp_si(low.centre(), -1) < 0) arb_set_si(low, -1);
  if (op != Op::Acosh && arf_cmp_si(high.centre(), 1) > 0) arb_one(high);
  function_for(op)(low, low, precision);
  function_for(op)(high, high, precision);
  low.is_finite() && high.is_finite() ? arb_union(y, low, high, precision) : arb_indeterminate(y);
}

void enclose_cube_root(Ball& y, const Ball& a, slong precision) {
  Ball magnitude, third;
  arb_abs(magnitude, a);
  arb_set_si(third, 3);
  arb_inv(third, third, precision);
  enclose_power(y, magnitude, third, precision);
  if (arb_contains_negative(a) == 0) return;
  arb_neg(magnitude, y);
  a.has_zero() ? arb_union(y, y, magnitude, precision) : arb_swap(y, magnitude);
}

void enclose_lnm(Ball& y, const Ball& a, slong precision) {
  Ball knee;
  arb_set_d(knee, lnm_knee);
  if (a.midpoint() > lnm_knee) return arb_log(y, a, precision);
  arb_div(y, a, knee, precision);
  arb_log(knee, knee, precision);
  arb_add(y, y, knee, precision);
  arb_sub_si(y, y, 1, precision);
}

void enclose_function(Ball& y, Op op, const Ball& a, slong precision) {
  function_for(op)(y, a, precision);
  const bool is_step = op == Op::Floor || op == Op::Ceil;
  const bool is_wave = op == Op::Sin || op == Op::Cos;
  if ((is_step && arb_is_exact(y) == 0) || (is_wave && a.radius() > 1)) arb_indeterminate(y);
}

void enclose_comparison(Ball& y, Op op, const Ball& a, const Ball& b) {
  const bool is_tie = arb_eq(a, b) != 0;
  if (!is_tie && arb_overlaps(a, b) != 0) return arb_indeterminate(y);
  arb_set_d(y, apply(op, is_tie ? 0 : arb_lt(a, b) != 0 ? -1 : 1, 0));
}

// 1, 0, or NaN if it may be either.
double truth_of(const Ball& a) { return a.is_zero() ? 0 : a.has_zero() ? not_a_number : 1; }

// Where the condition may go either way, the branches have to meet.
void enclose_choice(Ball& y, std::span<const Ball> operands, slong precision) {
  const double truth = truth_of(operands[0]);
  if (!std::isnan(truth)) return arb_set(y, operands[truth != 0 ? 1 : 2]);
  if (arb_overlaps(operands[1], operands[2]) == 0) return arb_indeterminate(y);
  arb_union(y, operands[1], operands[2], precision);
}

void enclose_angle(Ball& y, const Ball& a, const Ball& b, slong precision) {
  arb_atan2(y, a, b, precision);
  if (y.radius() > 1) arb_indeterminate(y);
}

}  // namespace

void enclose(Ball& y, Node node, std::span<const Ball> operands, slong precision) {
  const Ball &a = operands.front(), &b = operands.back();
  if (node.op == Op::Select) return enclose_choice(y, operands, precision);
  if (node.op == Op::And || node.op == Op::Or || node.op == Op::Not)
    return arb_set_d(y, apply(node.op, truth_of(a), truth_of(b)));
  if (!std::ranges::all_of(operands, &Ball::is_finite)) return arb_indeterminate(y);
  switch (node.op) {
    case Op::Hold: return arb_set(y, a);
    case Op::Neg: return arb_neg(y, a);
    case Op::Abs: arb_abs(y, a); return cut_at_zero(y);
    case Op::Sqrt: return (arb_is_negative(a) != 0 ? arb_sqrt : arb_sqrtpos)(y, a, precision);
    case Op::Cbrt: return enclose_cube_root(y, a, precision);
    case Op::Log10: return arb_log_base_ui(y, a, 10, precision);
    case Op::Lnm: return enclose_lnm(y, a, precision);
    case Op::Asin:
    case Op::Acos:
    case Op::Acosh: return enclose_inverse(y, node.op, a, precision);
    case Op::PowInt: return enclose_whole_power(y, a, node.argument, precision);
    case Op::Add:
    case Op::Sum:
      arb_set(y, a);
      for (const Ball& term : operands.subspan(1)) arb_add(y, y, term, precision);
      return;
    case Op::Sub: return arb_sub(y, a, b, precision);
    case Op::Mul: return arb_mul(y, a, b, precision);
    case Op::Div: return arb_div(y, a, b, precision);
    case Op::Pow: return enclose_power(y, a, b, precision);
    case Op::Atan2: return enclose_angle(y, a, b, precision);
    case Op::Min: return arb_min(y, a, b, precision);
    case Op::Max: return arb_max(y, a, b, precision);
    default:
      return operands.size() == 2 ? enclose_comparison(y, node.op, a, b)
                                  : enclose_function(y, node.op, a, precision);
  }
}

}  // namespace qrcuda::balls
