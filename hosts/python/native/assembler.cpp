#include "hosts/python/native/assembler.hpp"

#include <algorithm>
#include <cmath>

#include "core/support/error.hpp"

namespace qrcuda::python {
namespace {

// In nodes. A larger named expression becomes an intermediate, as copies of nested ones would grow
// exponentially.
constexpr size_t largest_repeated = 24, largest_used_once = 512;

// Writes an expression less the terms that cannot matter, so that `0 * x` does not count as
// determining x.
class Simplifier {
 public:
  const Expression& expression() const { return expression_; }
  Index dropped_terms() const { return dropped_terms_; }

  void clear() {
    expression_.clear();
    starts_.clear();
  }

  void constant(double value) {
    begin_operand();
    expression_.constant(value);
  }

  void variable(Index index) {
    begin_operand();
    expression_.variable(index);
  }

  void push(const Expression& operand) {
    begin_operand();
    for (const Node node : operand.nodes()) expression_.copy(node, operand);
  }

  const Expression& pop() {
    popped_.clear();
    popped_.take(expression_, starts_.back());
    starts_.pop_back();
    return popped_;
  }

  void sum(Index operands) {
    if (operands == 0) return constant(0);
    expression_.sum(operands);
    starts_.resize(starts_.size() - operands + 1);
  }

  void apply(Op op) {
    if (op == Op::Mul && (constant_at(0) == 0.0 || constant_at(1) == 0.0)) {
      const size_t depth = constant_at(0) == 0.0 ? 0 : 1;
      if (!constant_at(1 - depth)) ++dropped_terms_;
      return keep(depth, 2);
    }
    if (take_limit(op)) return;
    // Units are factors of 1.
    if ((op == Op::Mul || op == Op::Div || op == Op::Pow) && constant_at(0) == 1.0) {
      pop();
    } else if (op == Op::Select && constant_at(2)) {
      ++dropped_terms_;
      keep(constant_at(2) == 0.0 ? 0 : 1, 3);
    } else {
      expression_.apply(op);
      starts_.resize(starts_.size() - operand_count(op) + 1);
    }
  }

 private:
  void begin_operand() { starts_.push_back(expression_.nodes().size()); }

  // Depth 0 is the last operand.
  std::optional<double> constant_at(size_t depth) const {
    const size_t end = depth == 0 ? expression_.nodes().size() : starts_[starts_.size() - depth];
    const Node root = expression_.nodes()[end - 1];
    if (root.op != Op::Constant) return std::nullopt;
    return expression_.constants()[root.argument];
  }

  // An infinite operand, such as a limit that is switched off, often settles the result. Returns
  // whether it did.
  bool take_limit(Op op) {
    const int count = operand_count(op);
    if (count > 2) return false;
    const std::optional<double> last = constant_at(0), first = constant_at(count - 1);
    const bool is_last = std::isinf(last.value_or(0));
    if (!is_last && !std::isinf(first.value_or(0))) return false;
    if (op == ((is_last ? last : first) > 0.0 ? Op::Min : Op::Max)) {
      keep(is_last ? 1 : 0, 2);
      return true;
    }
    if (!(first && last) && op != Op::Less && op != Op::LessEqual) return false;
    const double limit = qrcuda::apply(op, first.value_or(0), last.value_or(0), 0.0);
    if (std::isnan(limit)) return false;
    for (int k = 0; k < count; ++k) pop();
    constant(limit);
    return true;
  }

  // Of the last `count` operands, only the one at `depth` stays.
  void keep(size_t depth, size_t count) {
    Expression kept;
    for (size_t k = 0; k < count; ++k) {
      if (const Expression& operand = pop(); k == depth) kept = operand;
    }
    push(kept);
  }

  Expression expression_, popped_;
  std::vector<size_t> starts_;  // Where each operand begins.
  Index dropped_terms_ = 0;
};

class Assembler {
 public:
  Assembler(const Algebra& algebra, const Uses& uses,
            std::span<const std::optional<double>> constants)
      : algebra_(algebra),
        builder_(static_cast<Index>(std::ranges::count(constants, std::optional<double>{}))),
        named_(algebra.named.size()) {
    if (!uses.leaves.empty()) leaves_.resize(std::ranges::max(uses.leaves) + 1);
    Index variables = 0;
    for (size_t k = 0; k < constants.size(); ++k)
      leaves_[uses.leaves[k]] = {constants[k] ? -1 : variables++, constants[k].value_or(0)};
    for (const Index named : uses.named) add_named(named, uses.named_counts[named] > 1);
  }

  Assembly finish(std::span<const Index> rows, std::span<const Inequality> inequalities) && {
    for (const Index row : rows) builder_.add_equation(write(algebra_.rows.at(row)));
    for (const auto& [row, lower, upper] : inequalities)
      builder_.make_inequality(row, lower, upper);
    return {std::move(builder_).finish(), writer_.dropped_terms()};
  }

 private:
  struct Leaf {
    Index variable;  // -1 for a constant.
    double value;
  };

  void add_named(Index named, bool is_repeated) {
    const Expression& value = write(algebra_.named[named]);
    if (value.nodes().size() <= (is_repeated ? largest_repeated : largest_used_once)) {
      named_[named] = value;
    } else {
      named_[named].variable(builder_.define(value));
    }
  }

  const Expression& write(const Formula& formula) {
    writer_.clear();
    for (const Token& token : formula) {
      switch (token.kind) {
        case Token::Kind::Number: writer_.constant(token.number); break;
        case Token::Kind::Leaf: write(leaves_[token.index]); break;
        case Token::Kind::Named: writer_.push(named_[token.index]); break;
        case Token::Kind::Operator: writer_.apply(token.op); break;
        case Token::Kind::Sum: writer_.sum(token.operands); break;
        case Token::Kind::Text: texts_.push_back(token); break;
        case Token::Kind::Table:
          writer_.constant(builder_.add_table(algebra_.tables[token.index]));
          break;
        case Token::Kind::Call: write_call(token);
      }
    }
    return writer_.expression();
  }

  void write(Leaf leaf) {
    leaf.variable < 0 ? writer_.constant(leaf.value) : writer_.variable(leaf.variable);
  }

  // A call's texts come just before it, and each has its place among the arguments.
  void write_call(const Token& call) {
    std::vector<Calls::Argument> arguments(call.operands);
    for (const Token& text : texts_) arguments[text.operands] = algebra_.texts[text.index];
    texts_.clear();
    for (size_t k = arguments.size(); k-- > 0;) {
      if (auto* number = std::get_if<Expression>(&arguments[k])) *number = writer_.pop();
    }
    const Calls::Function& function = algebra_.functions[call.index];
    if (const std::string fault = Calls::fault_of(*function, arguments); !fault.empty())
      throw InputError(fault);
    writer_.variable(calls_.add(function, arguments));
  }

  const Algebra& algebra_;
  SystemBuilder builder_;
  Calls calls_{builder_};
  Simplifier writer_;
  std::vector<Leaf> leaves_;
  std::vector<Expression> named_;
  std::vector<Token> texts_;
};

}  // namespace

Assembly assemble(const Algebra& algebra, std::span<const Index> rows,
                  std::span<const Inequality> inequalities, const Uses& uses,
                  std::span<const std::optional<double>> constants) {
  return Assembler(algebra, uses, constants).finish(rows, inequalities);
}

}  // namespace qrcuda::python
