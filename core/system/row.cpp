#include "core/system/row.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/system/table.hpp"

namespace qrcuda::reference {
namespace {

double or_steep(double slope) {
  return std::isinf(slope) ? std::copysign(steep_slope, slope) : slope;
}

double unary_slope(Op op, double a, double exponent) {
  switch (op) {
    case Op::Neg: return -1;
    case Op::Abs: return a < 0 ? -1 : 1;
    case Op::Sqrt: return or_steep(0.5 / std::fabs(std::sqrt(a)));
    case Op::Cbrt: return or_steep(1 / (3 * std::cbrt(a) * std::cbrt(a)));
    case Op::Exp: return std::exp(a);
    case Op::Log: return 1 / a;
    case Op::Log10: return 1 / (a * std::numbers::ln10);
    case Op::Lnm: return 1 / std::max(a, lnm_knee);
    case Op::Sin: return std::cos(a);
    case Op::Cos: return -std::sin(a);
    case Op::Tan: return 1 / (std::cos(a) * std::cos(a));
    case Op::Asin: return or_steep(1 / std::sqrt(1 - a * a));
    case Op::Acos: return or_steep(-1 / std::sqrt(1 - a * a));
    case Op::Atan: return 1 / (1 + a * a);
    case Op::Sinh: return std::cosh(a);
    case Op::Cosh: return std::sinh(a);
    case Op::Tanh: return 1 / (std::cosh(a) * std::cosh(a));
    case Op::Asinh: return 1 / std::sqrt(a * a + 1);
    case Op::Acosh: return or_steep(1 / std::sqrt(a * a - 1));
    case Op::Atanh: return 1 / (1 - a * a);
    case Op::Erf: return 2 * std::numbers::inv_sqrtpi * std::exp(-a * a);
    case Op::PowInt: return exponent == 0 ? 0 : exponent * std::pow(a, exponent - 1);
    default: return 0;
  }
}

// An operand that does not move adds nothing, even where its slope is undefined.
double times(double slope, double change) { return change == 0 ? 0 : slope * change; }

double chain(Op op, double a, double b, std::span<const double> d) {
  switch (op) {
    case Op::Add: return d[0] + d[1];
    case Op::Sub: return d[0] - d[1];
    case Op::Mul: return times(b, d[0]) + times(a, d[1]);
    case Op::Div: return times(1 / b, d[0]) - times(a / b / b, d[1]);
    case Op::Pow:
      return times(b == 0 ? 0 : or_steep(b * std::pow(a, b - 1)), d[0]) +
             times(a == 0 ? 0 : std::pow(a, b) * std::log(a), d[1]);
    case Op::Atan2: return (times(b, d[0]) - times(a, d[1])) / (a * a + b * b);
    case Op::Min: return a <= b ? d[0] : d[1];
    case Op::Max: return a >= b ? d[0] : d[1];
    case Op::Select: return a != 0 ? d[1] : d[2];
    case Op::Sum: {
      double sum = 0;
      for (const double term : d) sum += term;
      return sum;
    }
    default: return times(unary_slope(op, a, b), d[0]);
  }
}

[[gnu::always_inline]] inline Sized combine(Op op, Sized a, Sized b, Sized c) {
  const double value = apply(op, a.value, b.value, c.value);
  switch (op) {
    case Op::Neg: return {value, a.size};
    case Op::Add:
    case Op::Sub: return {value, a.size + b.size};
    case Op::Mul: return {value, a.size * b.size};
    case Op::Div: return {value, a.size / std::fabs(b.value)};
    case Op::Select: return {value, a.value != 0 ? b.size : c.size};
    // pow(NaN, 0) and pow(1, NaN) are 1.
    case Op::Pow:
    case Op::PowInt:
      return {std::isunordered(a.value, b.value) ? not_a_number : value, std::fabs(value)};
    default: return {value, std::fabs(value)};
  }
}

double carry(Op op, double a, double b, double y, std::span<const double> s) {
  const auto from_base = [&] { return a == 0 ? 0 : s[0] * std::fabs(y / a); };
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Sum: return std::accumulate(s.begin(), s.end(), 0.0);
    case Op::Hold: return s[0];
    case Op::Mul: return std::max(s[0] * std::fabs(b), s[1] * std::fabs(a));
    case Op::Div: return std::max(s[0], s[1] * std::fabs(y)) / std::fabs(b);
    case Op::Sqrt:
    case Op::Cbrt:
    case Op::PowInt: return from_base();
    case Op::Pow:
      return std::max(from_base(), a == 0 ? 0 : s[1] * std::fabs(y * std::log(std::fabs(a))));
    case Op::Min:
    case Op::Max:
      if (const double either = std::max(s[0], s[1]); least_margin * either > std::fabs(a - b))
        return either;
      [[fallthrough]];
    case Op::Select: return chain(op, a, b, s);
    case Op::Lnm: return a <= lnm_knee ? s[0] / lnm_knee + 1 - std::log(lnm_knee) : s[0] / a;
    case Op::Not:
    case Op::And:
    case Op::Or: return op == Op::Not || a == (op == Op::Or ? 1 : 0) ? s[0] : std::max(s[0], s[1]);
    default: return operand_count(op) == 1 ? s[0] * std::fabs(unary_slope(op, a, b)) : 0;
  }
}

double carry_through_table(const Tables& tables, double number, double x, double y,
                           std::span<const double> s) {
  const auto part = [&](int quantity) { return std::fabs(tables.look_up(number, x, y, quantity)); };
  return std::max({part(interpolation::Magnitude), s[1] * part(interpolation::FirstSlope),
                   s[2] * part(interpolation::SecondSlope)});
}

// The size of a result, once its operands' margins are taken into account.
double with_margin(Op op, double a, double b, double size, std::span<const double> s) {
  const auto if_near = [&](double own, double distance) {
    return least_margin * own > std::fabs(distance) ? size * unbounded_factor : size;
  };
  const auto of_step = [&](double own, double distance) {
    return distance != 0 && std::sqrt(least_margin) * own > std::fabs(distance) ? unbounded_factor
                                                                                : size;
  };
  switch (op) {
    case Op::Div:
      return if_near(
          std::sqrt(least_margin) * s[0] > std::fabs(a) ? s[1] / std::sqrt(least_margin) : s[1], b);
    case Op::PowInt: return b < 0 ? if_near(s[0], a) : size;
    case Op::Pow: return if_near(s[0], a);
    case Op::Floor:
    case Op::Ceil: size = of_step(s[0], a - std::floor(a + 0.5)); [[fallthrough]];
    case Op::Sin:
    case Op::Cos:
    case Op::Tan: return if_near(s[0], 1);
    case Op::Select: return s[0] >= unbounded_factor ? size * unbounded_factor : size;
    default: return op >= Op::Less && op <= Op::NotEqual ? of_step(s[0] + s[1], a - b) : size;
  }
}

Sized looked_up(const Form& form, Sized number, Sized x, Sized y) {
  return {form.tables->look_up(number.value, x.value, y.value),
          form.tables->look_up(number.value, x.value, y.value, interpolation::Magnitude)};
}

Sized whole_power(Sized base, Index exponent) {
  if (exponent == 2) return plain(base.value * base.value);
  if (exponent == 3) return plain(base.value * base.value * base.value);
  return combine(Op::PowInt, base, plain(exponent), {});
}

}  // namespace

Sized RowEvaluator::value(const Form& form, Index instance, std::span<const Sized> variables) {
  if (form.callback) return call(form, instance, variables);
  callback_fault_.reset();
  const std::span<const double> constants = form.constants_of(instance);
  trace_.resize(form.nodes.size());
  stack_.resize(std::max(stack_.size(), form.nodes.size()));
  Entry* top = stack_.data();
  for (size_t k = 0; k < form.nodes.size(); ++k) {
    const Node node = form.nodes[k];
    const int count = node.operands();
    top -= count;
    const Sized a = count > 0 ? top[0].result : Sized{};
    const Sized b = count > 1 ? top[1].result : plain(node.argument);
    const Sized c = count > 2 ? top[2].result : Sized{};
    Sized result;
    switch (node.op) {
      case Op::Variable: result = variables[node.argument]; break;
      case Op::Constant: result = plain(constants[node.argument]); break;
      case Op::Shared: result = plain(form.shared[node.argument]); break;
      case Op::Literal: result = plain(node.argument); break;
      case Op::Sum:
        for (int term = 0; term < count; ++term) {
          result = combine(Op::Add, result, top[term].result, {});
        }
        break;
      case Op::Table: result = looked_up(form, a, b, c); break;
      default: result = combine(node.op, a, b, c);
    }
    auto origin = static_cast<Index>(k);
    if (!std::isfinite(result.value)) {
      result.value = not_a_number;
      const bool skips_then = node.op == Op::Select && a.value == 0;
      for (int operand = count - 1; operand >= (skips_then ? 2 : 0); --operand) {
        if (std::isnan(top[operand].result.value)) origin = top[operand].origin;
      }
    }
    trace_[k] = {node.op, a.value, b.value, c.value, result.value};
    *top++ = {result, origin};
  }
  return stack_.front().result;
}

Sized RowEvaluator::call(const Form& form, Index instance, std::span<const Sized> variables) {
  std::vector<double> slots;
  for (const Sized variable : variables) slots.push_back(variable.value);
  const bool is_given_numbers =
      std::ranges::all_of(slots, [](double x) { return std::isfinite(x); });
  slots.insert(slots.end(), form.constants_of(instance).begin(), form.constants_of(instance).end());
  slopes_.assign(form.variable_slots, not_a_number);
  sizes_ = {not_a_number};
  std::string& fault = callback_fault_.emplace();
  if (!is_given_numbers) return plain(not_a_number);
  const double residual = form.callback->evaluate(slots, slopes_, &fault);
  sizes_ = {callback_size(residual, slots, slopes_)};
  if (std::isfinite(residual)) return {residual, sizes_.front()};
  if (fault.empty()) fault = "its callback gives no value";
  return plain(not_a_number);
}

std::optional<Fault> RowEvaluator::fault() const {
  if (callback_fault_) {
    if (callback_fault_->empty()) return std::nullopt;
    return Fault{.words = *callback_fault_};
  }
  const Trace& origin = trace_[stack_.front().origin];
  if (!std::isnan(origin.result) || origin.op == Op::Variable) return std::nullopt;
  return Fault{origin.op, origin.a, origin.b};
}

double RowEvaluator::slope(const Form& form, Index slot) {
  if (form.callback) return slopes_[slot];
  slopes_.clear();
  for (size_t k = 0; k < form.nodes.size(); ++k) {
    const Node node = form.nodes[k];
    const size_t first = slopes_.size() - node.operands();
    double slope = node == Node{Op::Variable, slot} ? 1 : 0;
    const auto [op, a, b, c, result] = trace_[k];
    if (op == Op::Table) {
      slope = times(form.tables->look_up(a, b, c, interpolation::FirstSlope), slopes_[first + 1]) +
              times(form.tables->look_up(a, b, c, interpolation::SecondSlope), slopes_[first + 2]);
    } else if (node.operands() > 0) {
      slope = chain(op, a, b, std::span(slopes_).subspan(first));
    }
    slopes_.resize(first);
    slopes_.push_back(slope);
  }
  return slopes_.back();
}

void RowEvaluator::add_pieces(const Form& form, std::vector<int>& pieces) const {
  for (const auto& [op, a, b, c, result] : trace_) {
    if (op == Op::Min || op == Op::Max) pieces.push_back(result == a ? 0 : 1);
    if (op != Op::Table) continue;
    const interpolation::Grid grid(form.tables->packed.data(), static_cast<int>(a));
    if (!grid.first.is_cubic)
      pieces.insert(pieces.end(), {grid.first.piece_of(b), grid.second.piece_of(c)});
  }
}

double RowEvaluator::carried_size(const Form& form) {
  if (form.callback) return sizes_.front();
  sizes_.clear();
  for (size_t k = 0; k < form.nodes.size(); ++k) {
    const auto [op, a, b, c, result] = trace_[k];
    const size_t first = sizes_.size() - form.nodes[k].operands();
    // A constant exponent is exact.
    if (op == Op::Pow && trace_[k - 1].op > Op::Variable && trace_[k - 1].op <= Op::Literal) {
      sizes_.back() = 0;
    }
    const std::span<const double> operands = std::span(sizes_).subspan(first);
    const double carried = op == Op::Table
                               ? carry_through_table(*form.tables, a, b, c, operands)
                               : std::max(std::fabs(result), carry(op, a, b, result, operands));
    const double size = with_margin(op, a, b, carried, operands);
    sizes_.resize(first);
    sizes_.push_back(size);
  }
  return sizes_.back();
}

std::span<const Sized> FormEvaluator::values(const Form& form, std::span<const Index> instances,
                                             std::span<const Sized> columns) {
  const size_t count = instances.size();
  size_t depth = 0;
  for (const Node node : form.nodes) {
    depth -= node.operands();
    if (stack_.size() < depth + 3) stack_.resize(depth + 3);
    const Rows* top = &stack_[depth];
    // NaN for infinity, which a later operation could otherwise make finite again.
    const auto set = [&, &result = stack_[depth++]](const auto& of_row) {
      for (size_t k = 0; k < count; ++k) {
        const Sized one = of_row(k);
        result[k] = {one.value + 0 * one.value, one.size};
      }
    };
    switch (node.op) {
      case Op::Variable:
        set([&](size_t k) { return columns[form.variables_of(instances[k])[node.argument]]; });
        break;
      case Op::Constant:
        set([&](size_t k) { return plain(form.constants_of(instances[k])[node.argument]); });
        break;
      case Op::Shared: set([&](size_t) { return plain(form.shared[node.argument]); }); break;
      case Op::Literal: set([&](size_t) { return plain(node.argument); }); break;
      case Op::PowInt: set([&](size_t k) { return whole_power(top[0][k], node.argument); }); break;
      case Op::Sum:
        for (int term = 1; term < node.argument; ++term) {
          set([&](size_t k) { return combine(Op::Add, top[0][k], top[term][k], {}); });
        }
        break;
      case Op::Table:
        set([&](size_t k) { return looked_up(form, top[0][k], top[1][k], top[2][k]); });
        break;
      // Spelt out, so that the usual ones compile to plain loops.
      case Op::Add:
        set([&](size_t k) { return combine(Op::Add, top[0][k], top[1][k], {}); });
        break;
      case Op::Sub:
        set([&](size_t k) { return combine(Op::Sub, top[0][k], top[1][k], {}); });
        break;
      case Op::Mul:
        set([&](size_t k) { return combine(Op::Mul, top[0][k], top[1][k], {}); });
        break;
      case Op::Div:
        set([&](size_t k) { return combine(Op::Div, top[0][k], top[1][k], {}); });
        break;
      default: set([&](size_t k) { return combine(node.op, top[0][k], top[1][k], top[2][k]); });
    }
  }
  return std::span(stack_.front()).first(count);
}

}  // namespace qrcuda::reference
