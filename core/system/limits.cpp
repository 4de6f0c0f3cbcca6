#include "core/system/limits.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace qrcuda {
namespace {

// How a subexpression behaves as one variable nears 0: like that power of it, but for logarithms.
struct Order {
  double power = 0;           // NaN if it is no such product.
  bool is_undefined = false;  // At 0.
};

struct Operand {
  size_t first;                   // Its first node.
  std::map<Index, Order> orders;  // By slot.
  double number = not_a_number;   // If it is the same constant in every row.
};

void raise(Operand& operand, double exponent) {
  for (auto& [slot, order] : operand.orders) {
    order.power *= exponent;
    order.is_undefined = order.is_undefined || exponent < 0;
  }
}

Operand combine(Node node, std::span<Operand> operands) {
  Operand& a = operands[0];
  switch (node.op) {
    case Op::Div: raise(operands[1], -1); break;
    case Op::Mul:
    case Op::Neg:
    case Op::Abs: break;
    case Op::Sqrt: raise(a, 0.5); break;
    case Op::PowInt: raise(a, node.argument); break;
    case Op::Pow:
      raise(a, operands[1].number);
      raise(operands[1], not_a_number);
      break;
    case Op::Log:
    case Op::Log10:
      for (auto& [slot, order] : a.orders)
        order = {std::fabs(order.power) > 0 ? 0 : not_a_number, true};
      break;
    default:
      for (Operand& operand : operands) raise(operand, not_a_number);
  }
  Operand result{a.first, std::move(a.orders)};
  for (Operand& other : operands.subspan(1)) {
    if (other.orders.size() > result.orders.size()) std::swap(other.orders, result.orders);
    for (const auto& [slot, order] : other.orders) {
      result.orders[slot].power += order.power;
      result.orders[slot].is_undefined |= order.is_undefined;
    }
  }
  return result;
}

// The subexpression from `first` on becomes: if the variable is 0, then 0, else itself.
void guard(std::vector<Node>& nodes, size_t first, Index slot) {
  const std::array<Node, 4> test{
      {{Op::Variable, slot}, {Op::Literal, 0}, {Op::Equal}, {Op::Literal, 0}}};
  if (first >= test.size() && std::equal(test.begin(), test.end(), &nodes[first - test.size()]))
    return;
  nodes.insert(nodes.begin() + static_cast<ptrdiff_t>(first), test.begin(), test.end());
  nodes.push_back({Op::Select});
}

}  // namespace

void fill_in_limits(Form& form) {
  // Beyond this, the search would take a time that grows with the square of the length.
  constexpr Index most_variables = 200;
  if (form.variable_slots > most_variables) return;
  const auto can_be_undefined = [](Node node) {
    return node.op == Op::Div || node.op == Op::Pow || node.op == Op::Log || node.op == Op::Log10 ||
           (node.op == Op::PowInt && node.argument < 0);
  };
  if (std::ranges::none_of(form.nodes, can_be_undefined)) return;
  std::vector<Node> nodes;
  std::vector<Operand> stack;
  for (const Node node : form.nodes) {
    Operand result{nodes.size()};
    if (node.operands() > 0) result = combine(node, std::span(stack).last(node.operands()));
    if (node.op == Op::Variable) result.orders[node.argument] = {1};
    if (node.op == Op::Literal) result.number = node.argument;
    if (node.op == Op::Shared) result.number = form.shared[node.argument];
    nodes.push_back(node);
    for (auto& [slot, order] : result.orders) {
      if (order.power > 0 && std::exchange(order.is_undefined, false))
        guard(nodes, result.first, slot);
    }
    stack.resize(stack.size() - node.operands());
    stack.push_back(std::move(result));
  }
  form.nodes = std::move(nodes);
}

}  // namespace qrcuda
