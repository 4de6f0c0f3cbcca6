#include "system/traced.hpp"

#include <algorithm>
#include <array>

#include "support/parallel.hpp"

namespace qrcuda::reference {
namespace {

// What is this small beside another term is lost in the rounding of a few operations.
constexpr double lost_ratio = 1e-12;

template <class Real>
void inherit(Traced<Real>& y, const Traced<Real>& from) {
  y.moves |= from.moves;
  y.is_saturated |= from.is_saturated;
  y.is_swamped |= from.is_swamped;
  y.is_kinked |= from.is_kinked;
  y.is_indeterminate |= from.is_indeterminate;
  y.nears_zero_over_zero |= from.nears_zero_over_zero;
}

template <class Real>
void trace_sum(Traced<Real>& y, std::span<const Traced<Real>> terms) {
  Real moving = 0;
  y.size = y.noise = 0;
  for (const Traced<Real>& term : terms) {
    y.size += term.size;
    y.noise += term.noise;
    if (term.moves) moving += term.size;
  }
  for (const Traced<Real>& term : terms) {
    inherit(y, term);
    y.is_saturated |= term.fades && term.size <= lost_ratio * y.size;
    y.is_swamped |= term.is_constant && term.size > 0 && term.size <= lost_ratio * moving;
  }
}

template <class Real>
bool is_exact_zero(const Traced<Real>& a) {
  return a.value == 0 && !a.is_saturated && !a.is_kinked && !a.is_swamped && !a.is_indeterminate;
}

template <class Real>
bool has_cancelled(const Traced<Real>& a) {
  return std::fabs(a.value) < 1e-4 * a.noise;
}

// A divisor that is small only by cancellation must not make the row's terms look large.
template <class Real>
void trace_quotient(Traced<Real>& y, const Traced<Real>& a, const Traced<Real>& b) {
  const Real divisor = std::fabs(b.value);
  y.size = std::max(std::fabs(y.value), a.size / (has_cancelled(b) ? b.noise : divisor));
  y.noise = (a.noise + std::fabs(y.value) * b.noise) / divisor;
  y.is_indeterminate = divisor < lost_ratio * b.noise && a.noise > 0;
  y.nears_zero_over_zero = has_cancelled(a) && has_cancelled(b);
}

template <class Real>
void trace_product(Traced<Real>& y, const Traced<Real>& a, const Traced<Real>& b, bool divides) {
  y.size = a.size * b.size;
  y.noise = a.noise * std::fabs(b.value) + b.noise * std::fabs(a.value);
  if (divides) trace_quotient(y, a, b);
  if (!is_exact_zero(b)) inherit(y, a);
  if (!is_exact_zero(a)) inherit(y, b);
  y.fades = y.value != 0 && (a.fades || (divides ? b.moves && !a.moves : b.fades));
}

// By a difference, but for a power, which in long doubles would take a quarter of the time.
template <class Real>
Real rough_slope(Op op, Real a, Real b, Real y) {
  if (op == Op::Pow || op == Op::PowInt) return b * y / a;
  const Real change = 1e-7 * a;
  return (y - apply<Real>(op, a - change, b)) / change;
}

template <class Real>
void trace_function(Traced<Real>& y, Op op, const Traced<Real>& a, const Traced<Real>& b) {
  inherit(y, a);
  inherit(y, b);
  if (op < Op::Less && op != Op::Floor && op != Op::Ceil && op != Op::Not) {
    const Real slope = rough_slope(op, a.value, b.value, y.value);
    if (std::isfinite(slope)) y.noise += std::fabs(slope) * a.noise;
  }
  if (!y.moves) return;
  switch (op) {
    case Op::Abs: y.is_kinked |= a.value == 0; [[fallthrough]];
    case Op::Neg:
      y.size = a.size;
      y.fades = a.fades;
      break;
    case Op::Sqrt:
    case Op::Cbrt:
    case Op::Pow:
    case Op::PowInt:
      y.is_kinked |= a.moves && a.value == 0 && b.value < 1;
      y.is_saturated |= a.value != 0 && y.value == 0;
      y.fades = a.fades || b.moves || b.value < 0;
      break;
    case Op::Exp:
      y.fades = true;
      y.is_saturated |= y.value == 0;
      break;
    case Op::Tanh:
    case Op::Erf: y.is_saturated |= 1 - std::fabs(y.value) <= lost_ratio; break;
    case Op::Atan: y.is_saturated |= 1 <= lost_ratio * std::fabs(a.value); break;
    case Op::Asin:
    case Op::Acos:
    case Op::Acosh: y.is_kinked |= std::fabs(a.value) == 1; break;
    case Op::Floor:
    case Op::Ceil: y.is_kinked |= y.value == a.value; break;
    default: y.is_kinked |= op >= Op::Less && op <= Op::NotEqual && a.value == b.value;
  }
}

template <class Real>
Traced<Real> trace_node(Node node, std::span<const Traced<Real>> operands) {
  const Traced<Real>& a = operands[0];
  const Traced<Real> b = operands.size() > 1 ? operands[1] : Traced<Real>{Real(node.argument)};
  Traced<Real> y{apply<Real>(node.op, a.value, b.value, operands.back().value)};
  switch (node.op) {
    case Op::Sum:
      y.value = 0;
      for (const Traced<Real>& term : operands) y.value += term.value;
      [[fallthrough]];
    case Op::Add:
    case Op::Sub: trace_sum(y, operands); break;
    case Op::Mul:
    case Op::Div: trace_product(y, a, b, node.op == Op::Div); break;
    case Op::Min:
    case Op::Max:
    case Op::Select: {
      const bool selects = node.op == Op::Select;
      const Real value = y.value;
      y = selects ? operands[a.value != 0 ? 1 : 2] : value == a.value ? a : b;
      y.value = value;
      y.is_kinked |= selects ? a.is_kinked : a.value == b.value && (a.moves || b.moves);
      break;
    }
    default: trace_function(y, node.op, a, b);
  }
  // As for the other evaluators, or a later operation could make it finite again.
  if (!std::isfinite(y.value)) y.value = not_a_number;
  return y;
}

template <class Real>
Traced<Real> call(const Form& form, std::span<const Traced<Real>> slots) {
  std::vector<double> numbers;
  for (const Traced<Real>& slot : slots) numbers.push_back(static_cast<double>(slot.value));
  if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }))
    return {not_a_number};
  Traced<Real> result{form.callback->evaluate(numbers, {}, nullptr)};
  result.moves = std::ranges::any_of(slots, &Traced<Real>::moves);
  return result;
}

}  // namespace

template <class Real>
Traced<Real> trace_row(const Batch& batch, const Group& group, Index instance,
                       std::span<const Traced<Real>> point) {
  const Form& form = batch.system->forms[group.form];
  const auto constant = [](double value) {
    return Traced<Real>{.value = value, .is_constant = true};
  };
  // The variables and constants, and then the operands that wait.
  thread_local std::vector<Traced<Real>> storage;
  storage.resize(
      std::max(storage.size(), form.variable_slots + form.constant_slots + form.nodes.size()));
  Traced<Real>*const slots = storage.data(), *top = slots;
  for (size_t cell = instance; cell < group.variables.size(); cell += group.rows.size())
    *top++ = point[group.variables[cell]];
  for (size_t cell = instance; cell < group.constants.size(); cell += group.rows.size())
    *top++ = constant(group.constants[cell]);
  if (group.assigns) slots[0] = {};
  if (form.callback) return call<Real>(form, {slots, top});
  for (const Node node : form.nodes) {
    top -= node.operands();
    switch (node.op) {
      case Op::Variable: *top = slots[node.argument]; break;
      case Op::Constant: *top = slots[form.variable_slots + node.argument]; break;
      case Op::Shared: *top = constant(form.shared[node.argument]); break;
      case Op::Literal: *top = constant(node.argument); break;
      default: *top = trace_node<Real>(node, {top, size_t(node.operands())});
    }
    ++top;
  }
  return top[-1];
}

template Traced<double> trace_row(const Batch&, const Group&, Index,
                                  std::span<const Traced<double>>);

std::vector<Precise> trace_rows(const Batch& batch, std::span<Precise> point, int threads,
                                const Flags& wanted) {
  constexpr size_t work_per_node = 30;
  std::vector<Precise> rows(batch.size());
  for (const Group& group : batch.groups) {
    const size_t nodes = batch.system->forms[group.form].nodes.size() * group.rows.size();
    parallel_for(group.rows.size(), threads_for(work_per_node * nodes, threads), [&](size_t k) {
      if (!group.assigns && !wanted.empty() && wanted[group.rows[k]] == 0) return;
      Precise result = trace_row<long double>(batch, group, static_cast<Index>(k), point);
      if (group.assigns) result.value = -result.value;
      (group.assigns ? point[group.rows[k]] : rows[group.rows[k]]) = result;
    });
  }
  return rows;
}

bool may_have_kink(const Form& form) {
  using enum Op;
  constexpr std::array kinked{Abs, Sqrt, Cbrt, Pow, Asin, Acos, Acosh, Floor, Ceil};
  return std::ranges::any_of(form.nodes, [&](Node node) {
    return std::ranges::count(kinked, node.op) > 0 || (node.op >= Min && node.op <= NotEqual);
  });
}

}  // namespace qrcuda::reference
