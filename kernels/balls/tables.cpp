#include "core/system/table.hpp"
#include "kernels/balls/operators.hpp"

namespace qrcuda::balls {
namespace {

// A ball with the operators that interpolation is written in. A double has no precision of its own.
struct Precise {
  explicit Precise(double value) { arb_set_d(ball, value); }
  Precise(const Ball& value, slong bits) : ball(value), precision(bits) {}

  template <auto operation>
  Precise with(const Precise& other) const {
    Precise result(Ball(), std::max(precision, other.precision));
    operation(result.ball, ball, other.ball, result.precision > 0 ? result.precision : exact);
    return result;
  }
  Precise operator+(const Precise& other) const { return with<arb_add>(other); }
  Precise operator-(const Precise& other) const { return with<arb_sub>(other); }
  Precise operator*(const Precise& other) const { return with<arb_mul>(other); }
  Precise operator/(const Precise& other) const { return with<arb_div>(other); }

  static constexpr slong exact = 2200;  // Enough for any difference of two doubles.
  Ball ball;
  slong precision = 0;
};

// The first and the last that the ball reaches.
std::pair<int, int> pieces_of(const interpolation::Axis& axis, const Ball& x, slong precision) {
  Ball end;
  arf_ptr number = arb_midref(arb_ptr(end));
  arb_get_lbound_arf(number, x, precision);
  const int first = axis.piece_of(arf_get_d(number, ARF_RND_FLOOR));
  arb_get_ubound_arf(number, x, precision);
  return {first, axis.piece_of(arf_get_d(number, ARF_RND_FLOOR))};
}

}  // namespace

void enclose_table(Ball& y, const Tables& tables, std::span<const Ball> operands, slong precision) {
  if (!operands[1].is_finite() || !operands[2].is_finite()) return arb_indeterminate(y);
  const interpolation::Grid grid(tables.packed.data(), static_cast<int>(operands[0].midpoint()));
  const auto [first_i, last_i] = pieces_of(grid.first, operands[1], precision);
  const auto [first_j, last_j] = pieces_of(grid.second, operands[2], precision);
  for (int i = first_i; i <= last_i; ++i) {
    for (int j = first_j; j <= last_j; ++j) {
      Precise sum(0.0);
      grid.each_term(
          grid.first.weights(i, Precise(operands[1], precision), false),
          grid.second.weights(j, Precise(operands[2], precision), false),
          [&](const Precise& weight, double entry) { sum = sum + weight * Precise(entry); });
      i == first_i&& j == first_j ? arb_set(y, sum.ball) : arb_union(y, y, sum.ball, precision);
    }
  }
}

}  // namespace qrcuda::balls
