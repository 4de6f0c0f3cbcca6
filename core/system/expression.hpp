#pragma once

#include <span>
#include <vector>

#include "core/system/operator.hpp"

namespace qrcuda {

struct Node {
  Op op;
  // A leaf's index or slot, a Literal's value, PowInt's exponent, or Sum's operand count.
  Index argument = 0;

  int operands() const { return op == Op::Sum ? argument : operand_count(op); }
  bool operator==(const Node&) const = default;
};

// One expression in postfix order, as a reader writes it: push the operands, then apply their
// operator. Arithmetic on constants alone is done at once. Reuse one object for many equations.
class Expression {
 public:
  void clear() {
    nodes_.clear();
    constants_.clear();
  }
  void reserve(size_t nodes) {
    nodes_.reserve(nodes);
    constants_.reserve(nodes / 4);
  }
  void variable(Index index) { nodes_.push_back({Op::Variable, index}); }
  void constant(double value) {
    nodes_.push_back({Op::Constant, static_cast<Index>(constants_.size())});
    constants_.push_back(value);
  }
  // Not for Sum, Table or PowInt; a Pow whose exponent is a small whole number becomes PowInt.
  void apply(Op op) {
    if (nodes_.back().op == Op::Constant) return apply_to_constant(op);
    nodes_.push_back({op});
  }
  void sum(Index operands);
  // After a constant from SystemBuilder::add_table, and then its inputs: one or two.
  void look_up(int inputs) {
    if (inputs == 1) constant(0);
    nodes_.push_back({Op::Table});
  }
  // Becomes a copy of an expression that was put aside; `constants` is where its own begin.
  void assign(std::span<const Node> nodes, const double* constants);
  // Appends a node of `source` as it stands.
  void copy(Node node, const Expression& source);
  // Likewise for its nodes from `first` to before `last`.
  void append(const Expression& source, size_t first, size_t last);
  // Appends its nodes from `first` on, which are whole operands, and removes them there.
  void take(Expression& source, size_t first);

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<double>& constants() const { return constants_; }

 private:
  void apply_to_constant(Op op);
  bool ends_in_constants(int count) const;
  void drop_constants(int count);

  std::vector<Node> nodes_;
  std::vector<double> constants_;
};

}  // namespace qrcuda
