#include "readers/nl/expression_reader.hpp"

#include <fmt/core.h>

#include <array>

#include "readers/nl/piecewise.hpp"

namespace qrcuda::nl {
namespace {

constexpr Index opcode_count = 83;
constexpr Index piecewise_opcode = 64;
constexpr Index square_opcode = 77;
constexpr Index call_opcode = 79;
constexpr Index counted_list = -1;  // As an operand count: the count is on the next line.

struct Operator {
  Op op = Op::Literal;
  Index operands = 0;  // 0: not supported.
};

constexpr std::array<Operator, opcode_count> make_operators() {
  using enum Op;
  // clang-format off
  constexpr auto plain = std::to_array<std::pair<int, Op>>({
      {0, Add}, {1, Sub}, {2, Mul}, {3, Div}, {5, Pow}, {13, Floor}, {14, Ceil}, {15, Abs},
      {16, Neg}, {20, Or}, {21, And}, {22, Less}, {23, LessEqual}, {24, Equal}, {28, GreaterEqual},
      {29, Greater}, {30, NotEqual}, {34, Not}, {35, Select}, {37, Tanh}, {38, Tan}, {39, Sqrt},
      {40, Sinh}, {41, Sin}, {42, Log10}, {43, Log}, {44, Exp}, {45, Cosh}, {46, Cos}, {47, Atanh},
      {48, Atan2}, {49, Atan}, {50, Asinh}, {51, Asin}, {52, Acosh}, {53, Acos}, {72, Select},
      {76, Pow}, {78, Pow}});
  constexpr auto lists = std::to_array<std::pair<int, Op>>({
      {11, Min}, {12, Max}, {54, Sum}, {70, And}, {71, Or}});
  // clang-format on
  std::array<Operator, opcode_count> operators{};
  for (const auto& [opcode, op] : plain) operators[opcode] = {op, operand_count(op)};
  for (const auto& [opcode, op] : lists) operators[opcode] = {op, counted_list};
  operators[square_opcode] = {Pow, 1};
  operators[piecewise_opcode] = {Op::Table, 1};
  return operators;
}

constexpr std::array<Operator, opcode_count> operators = make_operators();

std::string describe_opcode(Index opcode) {
  switch (opcode) {
    case 4: return "the operator mod";
    case 6: return "the operator less";
    case 55: return "the operator div";
    case 56: return "the function precision";
    case 57: return "the function round";
    case 58: return "the function trunc";
    default: return fmt::format("operator {}", opcode);
  }
}

}  // namespace

ExpressionReader::ExpressionReader(Scanner& scanner, const Header& header, Imports& imports,
                                   SystemBuilder* builder)
    : scanner_(scanner),
      imports_(imports),
      builder_(builder),
      variable_count_(header.variables),
      intermediates_(header.defined_variables, -1) {}

// Large files are nearly all expressions, and calls would be a third of their time.
[[gnu::flatten]] void ExpressionReader::read(Expression& expression) {
  do {
    if (!read_node(expression)) continue;
    while (!pending_.empty() && add_operand(expression)) pending_.pop_back();
  } while (!pending_.empty());
}

Index ExpressionReader::read_variable() {
  const Index number =
      scanner_.index(variable_count_ + static_cast<Index>(intermediates_.size()), "variable");
  if (number < variable_count_) return number;
  const Index intermediate = intermediates_[number - variable_count_];
  if (intermediate < 0) scanner_.fail("this defined variable is used before its definition");
  return intermediate;
}

Index ExpressionReader::read_new_defined_variable() {
  const Index number =
      scanner_.index(variable_count_ + static_cast<Index>(intermediates_.size()), "variable");
  if (number < variable_count_ || intermediates_[number - variable_count_] >= 0) {
    scanner_.fail("this variable exists already");
  }
  return number - variable_count_;
}

// Returns whether the node is a whole operand.
bool ExpressionReader::read_node(Expression& expression) {
  switch (scanner_.letter()) {
    case 'o': return read_operator(expression);
    case 'f': return read_call(expression);
    case 'h': read_string(); break;
    case 'v': expression.variable(read_variable()); break;
    case 'n': expression.constant(scanner_.real()); break;
    case 's': expression.constant(scanner_.short_integer()); break;
    case 'l': expression.constant(scanner_.integer()); break;
    case '\0': scanner_.fail("the file ends inside an expression; was it cut off?");
    default: scanner_.fail("expected an operator, a number or a variable");
  }
  scanner_.end_line();
  return true;
}

bool ExpressionReader::read_operator(Expression& expression) {
  const Index opcode = scanner_.integer();
  if (opcode < 0 || opcode >= opcode_count) scanner_.fail("there is no such operator");
  Index operands = operators[opcode].operands;
  if (operands == 0) {
    throw Unsupported{fmt::format("The model uses {}, which qrcuda does not support ({}).",
                                  describe_opcode(opcode),
                                  to_string(scanner_.position(scanner_.offset())))};
  }
  scanner_.end_line();
  if (opcode == piecewise_opcode) return read_piecewise(expression);
  if (operands == counted_list) {
    operands = scanner_.count("operands");
    if (operands == 0 && operators[opcode].op != Op::Sum) scanner_.fail("this list is empty");
    scanner_.end_line();
  }
  if (operands == 0) {
    expression.sum(0);
    return true;
  }
  pending_.push_back({opcode, operands, operands});
  return false;
}

bool ExpressionReader::read_piecewise(Expression& expression) {
  if (builder_ == nullptr) throw Unsupported{"Tables are numbered as they come."};
  expression.constant(builder_->add_table(read_piecewise_term(scanner_)));
  pending_.push_back({piecewise_opcode, 1, 1});
  return false;
}

bool ExpressionReader::read_call(Expression& expression) {
  const Index function = imports_.read_function();
  const Index count = scanner_.count("arguments");
  scanner_.end_line();
  if (count == 0) {
    expression.variable(imports_.add(function, {}));
    return true;
  }
  pending_.push_back({call_opcode, count, count});
  pending_calls_.push_back({function, expression.nodes().size()});
  return false;
}

void ExpressionReader::read_string() {
  if (pending_.empty() || pending_.back().opcode != call_opcode) {
    scanner_.fail("a string can only be an argument of a function");
  }
  pending_calls_.back().arguments.emplace_back(std::string(scanner_.string()));
}

void ExpressionReader::add_argument(Expression& expression, bool is_last) {
  PendingCall& call = pending_calls_.back();
  if (expression.nodes().size() > call.first_node) {  // A string leaves no node.
    std::get<Expression>(call.arguments.emplace_back()).take(expression, call.first_node);
  }
  if (!is_last) return;
  expression.variable(imports_.add(call.function, call.arguments));
  pending_calls_.pop_back();
}

// Hands a finished operand to the innermost operator; returns whether that is now finished too.
bool ExpressionReader::add_operand(Expression& expression) {
  Pending& pending = pending_.back();
  const Operator& entry = operators[pending.opcode];
  const bool finished = --pending.missing == 0;
  if (pending.opcode == call_opcode) {
    add_argument(expression, finished);
  } else if (pending.opcode == piecewise_opcode) {
    expression.look_up(1);
  } else if (entry.op == Op::Sum) {
    if (finished) expression.sum(pending.operands);
  } else if (entry.operands == counted_list) {
    if (pending.operands - pending.missing > 1) expression.apply(entry.op);
  } else if (finished) {
    if (pending.opcode == square_opcode) expression.constant(2);
    expression.apply(entry.op);
  }
  return finished;
}

}  // namespace qrcuda::nl
