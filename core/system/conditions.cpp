#include "core/system/conditions.hpp"

#include <algorithm>

namespace qrcuda {
namespace {

Interval scaled(Interval a, Interval factor) {
  if (factor.low != factor.high || !std::isnormal(factor.low)) return {};
  const double first = a.low * factor.low, second = a.high * factor.low;
  return {std::min(first, second), std::max(first, second)};
}

Interval range_of(Op op, std::span<const Interval> operands) {
  const Interval a = operands.front(), b = operands.back();
  switch (op) {
    case Op::Neg: return {-a.high, -a.low};
    case Op::Sub: return {a.low - b.high, a.high - b.low};
    case Op::Mul: return a.low == a.high ? scaled(b, a) : scaled(a, b);
    case Op::Div: return b.low == b.high ? scaled(a, {1 / b.low, 1 / b.low}) : Interval{};
    case Op::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Add:
    case Op::Sum: {
      Interval sum{0, 0};
      for (const Interval term : operands) sum = {sum.low + term.low, sum.high + term.high};
      return sum;
    }
    default: return {};
  }
}

}  // namespace

bool has_switch(const Form& form) { return std::ranges::any_of(form.nodes, is_switch); }

bool is_ruled_out(const Form& form, Index instance, std::span<const Interval> ranges) {
  std::vector<Interval> stack;
  const auto exactly = [](double number) { return Interval{number, number}; };
  for (const Node node : form.nodes) {
    const size_t first = stack.size() - node.operands();
    const Interval own =
        node.op == Op::Variable   ? ranges[node.argument]
        : node.op == Op::Constant ? exactly(form.constants_of(instance)[node.argument])
        : node.op == Op::Shared   ? exactly(form.shared[node.argument])
        : node.op == Op::Literal  ? exactly(node.argument)
                                  : range_of(node.op, std::span(stack).subspan(first));
    stack.resize(first);
    stack.push_back(own);
  }
  return stack.back().low > 0 || stack.back().high < 0;
}

}  // namespace qrcuda
