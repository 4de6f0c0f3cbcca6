#include "core/system/expression.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace qrcuda {
namespace {

// Beyond this, repeated multiplication is neither faster nor more exact than pow.
constexpr double largest_whole_exponent = 32;

}  // namespace

void Expression::apply_to_constant(Op op) {
  const int count = operand_count(op);
  if (ends_in_constants(count)) {
    std::array<double, 3> operands{};
    std::copy(constants_.end() - count, constants_.end(), operands.begin());
    const double value = qrcuda::apply(op, operands[0], operands[1], operands[2]);
    // An undefined result stays as written, so that a message can name the operation.
    if (std::isfinite(value)) {
      drop_constants(count);
      constant(value);
      return;
    }
  }
  if (op == Op::Pow && ends_in_constants(1)) {
    const double exponent = constants_.back();
    if (exponent == std::trunc(exponent) && std::fabs(exponent) <= largest_whole_exponent) {
      drop_constants(1);
      nodes_.push_back({Op::PowInt, static_cast<Index>(exponent)});
      return;
    }
  }
  nodes_.push_back({op});
}

void Expression::sum(Index operands) {
  if (ends_in_constants(operands)) {
    const double total = std::accumulate(constants_.end() - operands, constants_.end(), 0.0);
    drop_constants(operands);
    constant(total);
  } else if (operands == 2) {
    nodes_.push_back({Op::Add});
  } else if (operands > 2) {
    nodes_.push_back({Op::Sum, operands});
  }
}

void Expression::assign(std::span<const Node> nodes, const double* constants) {
  nodes_.assign(nodes.begin(), nodes.end());
  constants_.assign(constants, constants + std::ranges::count(nodes, Op::Constant, &Node::op));
}

void Expression::copy(Node node, const Expression& source) {
  if (node.op == Op::Constant) {
    constant(source.constants_[node.argument]);
  } else {
    nodes_.push_back(node);
  }
}

void Expression::append(const Expression& source, size_t first, size_t last) {
  const auto part = std::span(source.nodes_).subspan(first, last - first);
  const auto constant = std::ranges::find(part, Op::Constant, &Node::op);
  const Index first_constant = constant == part.end() ? 0 : constant->argument;
  const Index shift = static_cast<Index>(constants_.size()) - first_constant;
  Index count = 0;
  nodes_.insert(nodes_.end(), part.begin(), part.end());
  for (Node& node : std::span(nodes_).last(part.size())) {
    count += node.op == Op::Constant ? 1 : 0;
    node.argument += node.op == Op::Constant ? shift : 0;
  }
  const auto constants = source.constants_.begin() + first_constant;
  constants_.insert(constants_.end(), constants, constants + count);
}

void Expression::take(Expression& source, size_t first) {
  const size_t before = constants_.size();
  append(source, first, source.nodes_.size());
  source.nodes_.resize(first);
  source.constants_.resize(source.constants_.size() - (constants_.size() - before));
}

bool Expression::ends_in_constants(int count) const {
  return std::all_of(nodes_.rbegin(), nodes_.rbegin() + count,
                     [](Node node) { return node.op == Op::Constant; });
}

void Expression::drop_constants(int count) {
  nodes_.resize(nodes_.size() - count);
  constants_.resize(constants_.size() - count);
}

}  // namespace qrcuda
