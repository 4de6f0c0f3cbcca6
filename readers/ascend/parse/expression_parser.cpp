#include "readers/ascend/parse/expression_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "core/support/text.hpp"
#include "core/system/unit.hpp"
#include "readers/ascend/parse/cures.hpp"

namespace qrcuda::ascend {
namespace {

using Spellings = std::vector<std::pair<std::string_view, Operator>>;

// From the loosest binding to the tightest.
const std::vector<Spellings>& levels() {
  using enum Operator;
  static const std::vector<Spellings> table{{{"==", Same}, {"!=", Different}},
                                            {{"AND", And}, {"OR", Or}, {"IN", In}},
                                            {{"=", Equal},
                                             {"<>", Unequal},
                                             {"<", Less},
                                             {"<=", LessEqual},
                                             {">", Greater},
                                             {">=", GreaterEqual}},
                                            {{"+", Plus}, {"-", Minus}},
                                            {{"*", Times}, {"/", Divide}}};
  return table;
}

const Spellings& aggregates() {
  using enum Operator;
  static const Spellings table{{"SUM", Sum},     {"PROD", Product},
                               {"CARD", Count},  {"CHOICE", Choice},
                               {"UNION", Union}, {"INTERSECTION", Intersection}};
  return table;
}

const std::map<std::string_view, Op>& functions() {
  using enum Op;
  static const std::map<std::string_view, Op> table{
      {"exp", Exp},      {"ln", Log},    {"lnm", Lnm},     {"log10", Log10},   {"sqrt", Sqrt},
      {"cbrt", Cbrt},    {"abs", Abs},   {"hold", Hold},   {"erf", Erf},       {"sin", Sin},
      {"cos", Cos},      {"tan", Tan},   {"arcsin", Asin}, {"arccos", Acos},   {"arctan", Atan},
      {"sinh", Sinh},    {"cosh", Cosh}, {"tanh", Tanh},   {"arcsinh", Asinh}, {"arccosh", Acosh},
      {"arctanh", Atanh}};
  return table;
}

std::optional<Operator> accept_one(Tokens& tokens, const Spellings& spellings) {
  for (const auto& [text, op] : spellings) {
    if (tokens.accept(text)) return op;
  }
  return std::nullopt;
}

Expr wrap(Expr::Kind kind, Operator op, Position position, Expr operand) {
  Expr result{kind, position, op};
  result.operands.push_back(std::move(operand));
  return result;
}

// `index IN set`
bool is_binding(const Expr& expr) {
  return expr.kind == Expr::Kind::Chain && expr.operands[1].joiner == Operator::In &&
         expr.operands[0].kind == Expr::Kind::Reference && expr.operands[0].name.size() == 1 &&
         expr.operands.size() == 2;
}

}  // namespace

std::string no_such_function(std::string_view name) {
  std::vector<std::string> known{"sqr", "cube", "min", "max", "linear_table", "cubic_table"};
  for (const auto& entry : functions()) known.emplace_back(entry.first);
  const std::string cure = cure_of_function(name);
  return fmt::format("there is no function {}{}", name,
                     cure.empty() ? suggestion(name, known) : cure);
}

Expr parse_formula(Pool& pool, const SourceFile& text) {
  Tokens tokens(text);
  Expr formula = ExpressionParser(tokens, pool).expression();
  if (!tokens.at_end()) tokens.fail_expected("the end of the name or expression");
  return formula;
}

Expr ExpressionParser::expression() { return chain(0); }

// assigned_value = ('+' | '-')? (integer | real) offset_scale | expression
Expr ExpressionParser::assigned_value() {
  const size_t at = tokens_.at("-") || tokens_.at("+") ? 1 : 0;
  const Token &digits = tokens_.peek(at), &braced = tokens_.peek(at + 1);
  const bool is_alone = (digits.kind == Token::Kind::Integer || digits.kind == Token::Kind::Real) &&
                        braced.kind == Token::Kind::Braced &&
                        (tokens_.at(";", at + 2) || tokens_.peek(at + 2).kind == Token::Kind::End);
  const OffsetScale* scale = is_alone ? pool_.units.offset_scale(braced.text) : nullptr;
  const std::optional<double> real = scale != nullptr ? parse_number(digits.text) : std::nullopt;
  if (!real) return expression();
  Expr result{.position = tokens_.position()};
  const UnitNumber unit = pool_.units.parse_any(braced.text, result.position);
  const Unit conversion{"", scale->factor, scale->offset};
  result.value = Value::of_real(conversion.to_si(tokens_.at("-") ? -*real : *real),
                                pool_.units[unit].dimension);
  result.value.unit = unit;
  for (size_t k = 0; k < at + 2; ++k) tokens_.take();
  return result;
}

// name = identifier ('.' identifier | '[' items ']')* note?
Name ExpressionParser::name() {
  Name parts{{tokens_.position(), identifier("a name")}};
  while (true) {
    if (parts.size() > most_nesting) throw Error(tokens_.position(), "this name is too long");
    if (tokens_.accept(".")) {
      parts.push_back({tokens_.position(), identifier("a name")});
    } else if (tokens_.at("[")) {
      const Position position = tokens_.position();
      tokens_.take();
      parts.push_back({position, nullptr, items("]")});
    } else {
      tokens_.accept(Token::Kind::Text);
      return parts;
    }
  }
}

// names = name (',' name)*
std::vector<Name> ExpressionParser::names() {
  std::vector<Name> list;
  do {
    list.push_back(name());
  } while (tokens_.accept(","));
  return list;
}

Symbol ExpressionParser::identifier(std::string_view what) {
  return pool_.symbol(tokens_.expect(Token::Kind::Identifier, what));
}

std::vector<Expr> ExpressionParser::items(std::string_view close) {
  const Deeper level = nest();
  std::vector<Expr> list;
  if (tokens_.accept(close)) return list;
  do {
    list.push_back(item());
  } while (tokens_.accept(","));
  tokens_.expect(close);
  return list;
}

// item = expression ('..' expression)? | generator
Expr ExpressionParser::item() {
  Expr first = expression();
  if (tokens_.accept("|") || tokens_.accept("SUCH_THAT")) return generator(std::move(first));
  const Position position = tokens_.position();
  if (!tokens_.accept("..")) return first;
  Expr range = wrap(Expr::Kind::Range, {}, position, std::move(first));
  range.operands.push_back(expression());
  return range;
}

// generator = binding '|' condition | expression '|' binding ('|' condition)?
Expr ExpressionParser::generator(Expr first) {
  const bool filters = is_binding(first);
  Expr binding = filters ? first : expression();
  if (!is_binding(binding)) throw Error(binding.position, "expected `index IN set`");
  Expr result{Expr::Kind::Generator, first.position};
  result.index = binding.operands[0].name[0].id;
  result.operands.push_back(std::move(filters ? binding.operands[0] : first));
  result.operands.push_back(std::move(binding.operands[1]));
  if (filters || tokens_.accept("|") || tokens_.accept("SUCH_THAT")) {
    result.operands.push_back(expression());
  }
  return result;
}

// chain = tighter (operator tighter)*
Expr ExpressionParser::chain(size_t level) {
  if (level == levels().size()) return signed_power();
  Expr first = chain(level + 1);
  std::optional<Operator> op = accept_one(tokens_, levels()[level]);
  if (!op) return first;
  const Position position = first.position;
  Expr result = wrap(Expr::Kind::Chain, {}, position, std::move(first));
  for (; op; op = accept_one(tokens_, levels()[level])) {
    result.operands.push_back(chain(level + 1));
    result.operands.back().joiner = *op;
  }
  return result;
}

// signed_power = ('+' | '-') signed_power | primary ('^' signed_power)?
Expr ExpressionParser::signed_power() {
  const Deeper level = nest();
  const Position position = tokens_.position();
  if (tokens_.accept("+")) return signed_power();
  if (tokens_.accept("-"))
    return wrap(Expr::Kind::Unary, Operator::Minus, position, signed_power());
  Expr base = primary();
  if (!tokens_.accept("^")) return base;
  Expr result = wrap(Expr::Kind::Chain, {}, position, std::move(base));
  result.operands.push_back(signed_power());
  result.operands.back().joiner = Operator::Power;
  return result;
}

Expr ExpressionParser::primary() {
  const Position position = tokens_.position();
  switch (tokens_.peek().kind) {
    case Token::Kind::Integer:
    case Token::Kind::Real: return number();
    case Token::Kind::Quoted:
      return {.position = position, .value = Value::of_symbol(pool_.symbol(tokens_.take().text))};
    case Token::Kind::Identifier:
      if (tokens_.at("(", 1)) return function_call();
      return {.kind = Expr::Kind::Reference, .position = position, .name = name()};
    default: break;
  }
  if (tokens_.accept("(")) {
    Expr inner = expression();
    tokens_.expect(")");
    return inner;
  }
  if (tokens_.accept("[")) {
    return {.kind = Expr::Kind::List, .position = position, .operands = items("]")};
  }
  if (const std::optional<Operator> op = accept_one(tokens_, aggregates())) {
    tokens_.expect("[");
    return {.kind = Expr::Kind::Aggregate, .position = position, .op = *op, .operands = items("]")};
  }
  if (tokens_.accept("NOT")) {
    const Deeper level = nest();
    return wrap(Expr::Kind::Unary, Operator::Not, position, primary());
  }
  if (tokens_.at("SATISFIED")) return satisfied();
  if (std::optional<Expr> literal = keyword_literal()) return std::move(*literal);
  tokens_.fail_expected("an expression");
}

// number = (integer | real) units?
Expr ExpressionParser::number() {
  Expr result{.position = tokens_.position()};
  const Token& token = tokens_.take();
  const std::optional<double> real = parse_number(token.text);
  if (!real) throw Error(result.position, "this number is out of range");
  result.value = Value::of_real(*real);
  if (tokens_.peek().kind == Token::Kind::Braced) {
    const Position position = tokens_.position();
    const UnitNumber unit = pool_.units.parse(tokens_.take().text, position);
    result.value = Value::in_units(*real, pool_.units, unit);
    pool_.units.note_written(unit);
  } else if (token.kind == Token::Kind::Integer && *real < 0x1p53) {
    result.value = Value::of_integer(static_cast<std::int64_t>(*real));
  }
  return result;
}

Expr ExpressionParser::function_call() {
  const Position position = tokens_.position();
  const std::string_view word = tokens_.take().text;
  tokens_.expect("(");
  if (word == "min" || word == "max")
    return extremum(word == "min" ? Operator::Minimum : Operator::Maximum, position);
  const auto found = functions().find(word);
  if (found == functions().end() && word != "sqr" && word != "cube") return call(word, position);
  Expr result = wrap(Expr::Kind::Unary, Operator::Function, position, expression());
  if (tokens_.at(",")) throw Error(tokens_.position(), fmt::format("{} takes one argument", word));
  tokens_.expect(")");
  if (found != functions().end()) {
    result.function = found->second;
  } else {
    result.op = word == "sqr" ? Operator::Square : Operator::Cube;
  }
  return result;
}

// As in a SUM, one item may stand for many values.
Expr ExpressionParser::extremum(Operator op, Position position) {
  Expr result{
      .kind = Expr::Kind::Aggregate, .position = position, .op = op, .operands = items(")")};
  const auto may_be_many = [](const Expr& item) {
    return item.kind == Expr::Kind::Generator || item.kind == Expr::Kind::Range ||
           std::ranges::count(item.name, nullptr, &NamePart::id) > 0;
  };
  if (result.operands.size() < 2 && std::ranges::none_of(result.operands, may_be_many))
    throw Error(position, "min and max take two or more arguments");
  return result;
}

Expr ExpressionParser::call(std::string_view word, Position position) {
  const Operator op = word == "linear_table"  ? Operator::LinearTable
                      : word == "cubic_table" ? Operator::CubicTable
                                              : Operator::Function;
  if (!takes_calls) {
    throw Error(position, op == Operator::Function
                              ? no_such_function(word)
                              : fmt::format("{} can only be used in an equation", word));
  }
  return {.kind = Expr::Kind::Call,
          .position = position,
          .op = op,
          .called = pool_.symbol(word),
          .operands = items(")")};
}

// satisfied = 'SATISFIED' '(' name (',' expression)? ')'
Expr ExpressionParser::satisfied() {
  Expr result{Expr::Kind::Satisfied, tokens_.position()};
  tokens_.take();
  tokens_.expect("(");
  result.name = name();
  if (tokens_.accept(",")) result.operands.push_back(expression());
  tokens_.expect(")");
  return result;
}

std::optional<Expr> ExpressionParser::keyword_literal() {
  Expr result{.position = tokens_.position()};
  if (tokens_.at("TRUE") || tokens_.at("FALSE")) {
    result.value = Value::of_boolean(tokens_.take().text == "TRUE");
  } else if (tokens_.accept("MAX_INTEGER")) {
    result.value = Value::of_integer(std::numeric_limits<std::int32_t>::max());
  } else if (tokens_.accept("MAX_REAL")) {
    result.value = Value::of_real(std::numeric_limits<double>::max(), any_dimension);
  } else {
    return std::nullopt;
  }
  return result;
}

}  // namespace qrcuda::ascend
