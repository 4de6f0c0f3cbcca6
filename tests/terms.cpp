#include "tests/terms.hpp"

namespace qrcuda::test {
namespace {

System build(const std::vector<Term>& equations, size_t variables) {
  SystemBuilder builder(static_cast<Index>(variables));
  for (const Term& equation : equations) builder.add_equation(equation.expression());
  return std::move(builder).finish();
}

}  // namespace

Term::Term(Op op, const std::vector<Term>& operands) {
  for (const Term& operand : operands) {
    items_.insert(items_.end(), operand.items_.begin(), operand.items_.end());
  }
  items_.push_back({{op, static_cast<Index>(operands.size())}});
}

Expression Term::expression() const {
  Expression expression;
  for (const auto& [node, constant] : items_) {
    switch (node.op) {
      case Op::Variable: expression.variable(node.argument); break;
      case Op::Constant: expression.constant(constant); break;
      case Op::Sum: expression.sum(node.argument); break;
      default: expression.apply(node.op);
    }
  }
  return expression;
}

Problem::Problem(System built, const std::vector<double>& start)
    : system(std::move(built)), state(system.variable_count, system.equation_count) {
  state.value = start;
}

Problem::Problem(const std::vector<Term>& equations, const std::vector<double>& start)
    : Problem(build(equations, start.size()), start) {}

}  // namespace qrcuda::test
