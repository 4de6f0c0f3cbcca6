#include "core/system/traced.hpp"

#include <algorithm>
#include <array>

#include "core/support/parallel.hpp"
#include "core/system/table.hpp"

namespace qrcuda::reference {
namespace {

void inherit(Traced& y, const Traced& from) {
  y.moves |= from.moves;
  y.fading_share = std::min(y.fading_share, from.fading_share);
  y.is_kinked |= from.is_kinked;
  y.nears_zero_over_zero |= from.nears_zero_over_zero;
}

void fade(Traced& y, double share) { y.fading_share = std::fmin(y.fading_share, share); }

void trace_sum(Traced& y, std::span<const Traced> terms) {
  double fading = y.size = y.noise = 0, steady = 0;
  for (const Traced& term : terms) {
    y.size += term.size;
    y.noise += term.noise;
    (term.fades ? fading : steady) += term.size;
  }
  for (const Traced& term : terms) {
    inherit(y, term);
    if (term.fades) fade(y, term.size / y.size);
  }
  // Beside terms that are huge, it is the others that fade, as the 1 does in log(1 + exp(x)).
  if (fading > 0 && steady > 0) fade(y, std::max(steady, 1.0) / fading);
  y.fades = fading > 0 && fading == y.size;
}

bool is_exact_zero(const Traced& a) { return a.value == 0 && a.fading_share > 0 && !a.is_kinked; }

bool has_cancelled(const Traced& a) { return std::fabs(a.value) < 1e-4 * a.noise; }

// A divisor that is small only by cancellation must not make the row's terms look large.
void trace_quotient(Traced& y, const Traced& a, const Traced& b) {
  const double divisor = std::fabs(b.value);
  y.size = std::max(std::fabs(y.value), a.size / (has_cancelled(b) ? b.noise : divisor));
  y.noise = (a.noise + std::fabs(y.value) * b.noise) / divisor;
  y.nears_zero_over_zero = has_cancelled(a) && has_cancelled(b);
}

void trace_product(Traced& y, const Traced& a, const Traced& b, bool divides) {
  y.size = a.size * b.size;
  y.noise = a.noise * std::fabs(b.value) + b.noise * std::fabs(a.value);
  if (divides) trace_quotient(y, a, b);
  if (!is_exact_zero(b)) inherit(y, a);
  if (!is_exact_zero(a)) inherit(y, b);
  y.fades = y.value != 0 && (a.fades || (divides ? b.moves && !a.moves : b.fades));
}

// By a difference, but for a power, which is dear.
double rough_slope(Op op, double a, double b, double y) {
  if (op == Op::Pow || op == Op::PowInt) return b * y / a;
  const double change = 1e-7 * a;
  return (y - apply(op, a - change, b)) / change;
}

void trace_function(Traced& y, Op op, const Traced& a, const Traced& b) {
  inherit(y, a);
  inherit(y, b);
  if (op < Op::Less && op != Op::Floor && op != Op::Ceil && op != Op::Not) {
    const double slope = rough_slope(op, a.value, b.value, y.value);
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
      if (a.value != 0 && y.value == 0) fade(y, 0);
      y.fades = a.fades || b.moves || b.value < 0;
      break;
    case Op::Exp:
      y.fades = true;
      if (y.value == 0) fade(y, 0);
      break;
    case Op::Sinh:
    case Op::Cosh: fade(y, std::exp(-2 * std::fabs(a.value))); break;
    case Op::Tanh:
    case Op::Erf: fade(y, 1 - std::fabs(y.value)); break;
    case Op::Atan: fade(y, 1 / std::fabs(a.value)); break;
    case Op::Asin:
    case Op::Acos:
    case Op::Acosh: y.is_kinked |= std::fabs(a.value) == 1; break;
    case Op::Floor:
    case Op::Ceil: y.is_kinked |= y.value == a.value; break;
    default: y.is_kinked |= op >= Op::Less && op <= Op::NotEqual && a.value == b.value;
  }
}

Traced trace_table(const Tables& tables, std::span<const Traced> operands) {
  using namespace interpolation;
  const double number = operands[0].value;
  const Table& table = tables.list[size_t(number)];
  const auto part = [&](int quantity) {
    return tables.look_up(number, operands[1].value, operands[2].value, quantity);
  };
  Traced y{.value = part(Value), .size = part(Magnitude), .noise = part(Magnitude)};
  for (const Quantity along : {FirstSlope, SecondSlope}) {
    const Traced& x = operands[along];
    const std::vector<double>& knots = along == FirstSlope ? table.first_knots : table.second_knots;
    inherit(y, x);
    y.noise += std::fabs(part(along)) * x.noise;
    y.is_kinked |= x.moves && !table.is_cubic && x.value > knots.front() &&
                   x.value < knots.back() && std::ranges::binary_search(knots, x.value);
  }
  return y;
}

Traced trace_node(Node node, std::span<const Traced> operands) {
  const Traced& a = operands[0];
  const Traced b = operands.size() > 1 ? operands[1] : Traced{double(node.argument)};
  Traced y{apply(node.op, a.value, b.value, operands.back().value)};
  switch (node.op) {
    case Op::Sum:
      y.value = 0;
      for (const Traced& term : operands) y.value += term.value;
      [[fallthrough]];
    case Op::Add:
    case Op::Sub: trace_sum(y, operands); break;
    case Op::Mul:
    case Op::Div: trace_product(y, a, b, node.op == Op::Div); break;
    case Op::Min:
    case Op::Max:
    case Op::Select: {
      const bool selects = node.op == Op::Select;
      const double value = y.value;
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

Traced call(const Form& form, std::span<const Traced> slots) {
  std::vector<double> numbers;
  for (const Traced& slot : slots) numbers.push_back(slot.value);
  if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }))
    return {not_a_number};
  Traced result{form.callback->evaluate(numbers, {}, nullptr)};
  result.moves = std::ranges::any_of(slots, &Traced::moves);
  return result;
}

}  // namespace

Traced trace_row(const Batch& batch, const Group& group, Index instance,
                 std::span<const Traced> point) {
  const Form& form = batch.system->forms[group.form];
  // The variables and constants, and then the operands that wait.
  thread_local std::vector<Traced> storage;
  storage.resize(
      std::max(storage.size(), form.variable_slots + form.constant_slots + form.nodes.size()));
  Traced *const slots = storage.data(), *top = slots;
  for (size_t cell = instance; cell < group.variables.size(); cell += group.rows.size())
    *top++ = point[group.variables[cell]];
  for (size_t cell = instance; cell < group.constants.size(); cell += group.rows.size())
    *top++ = {group.constants[cell]};
  if (group.assigns) slots[0] = {};
  if (form.callback) return call(form, {slots, top});
  for (const Node node : form.nodes) {
    top -= node.operands();
    switch (node.op) {
      case Op::Variable: *top = slots[node.argument]; break;
      case Op::Constant: *top = slots[form.variable_slots + node.argument]; break;
      case Op::Shared: *top = {form.shared[node.argument]}; break;
      case Op::Literal: *top = {double(node.argument)}; break;
      case Op::Table: *top = trace_table(*form.tables, {top, 3}); break;
      default: *top = trace_node(node, {top, size_t(node.operands())});
    }
    ++top;
  }
  return top[-1];
}

std::vector<Traced> trace_rows(const Batch& batch, std::span<Traced> point, int threads) {
  constexpr size_t work_per_node = 30;
  std::vector<Traced> rows(batch.size());
  for (const Group& group : batch.groups) {
    const size_t nodes = batch.system->forms[group.form].nodes.size() * group.rows.size();
    parallel_for(group.rows.size(), threads_for(work_per_node * nodes, threads), [&](size_t k) {
      Traced result = trace_row(batch, group, static_cast<Index>(k), point);
      if (group.assigns) result.value = -result.value;
      (group.assigns ? point[group.rows[k]] : rows[group.rows[k]]) = result;
    });
  }
  return rows;
}

bool may_have_kink(const Form& form) {
  using enum Op;
  constexpr std::array kinked{Abs, Sqrt, Cbrt, Pow, Asin, Acos, Acosh, Floor, Ceil, Op::Table};
  return std::ranges::any_of(form.nodes, [&](Node node) {
    return std::ranges::count(kinked, node.op) > 0 || (node.op >= Min && node.op <= NotEqual);
  });
}

}  // namespace qrcuda::reference
