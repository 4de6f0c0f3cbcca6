#include "readers/ascend/parse/statement_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "readers/ascend/parse/cures.hpp"
#include "readers/ascend/parse/data_parser.hpp"

namespace qrcuda::ascend {
namespace {

bool is_procedural(Context context) {
  return context == Context::Method || context == Context::Steps;
}

bool is_allowed(Statement::Kind kind, Context context) {
  using enum Statement::Kind;
  const auto among = [&](std::initializer_list<Statement::Kind> kinds) {
    return std::ranges::count(kinds, kind) > 0;
  };
  switch (context) {
    case Context::Body: return (kind <= When && kind != WillBe) || among({Select, For, Ignored});
    case Context::Parameters: return among({IsA, WillBe});
    case Context::Where: return among({Require, WillBeSame, WillDiffer, For});
    case Context::When: return among({Use, When, For});
    case Context::Conditional: return among({Condition, Logical, For});
    default: return kind >= Ignored || among({Assign, For, Switch});
  }
}

std::string_view describe(Context context) {
  switch (context) {
    case Context::Body: return "among a model's declarations";
    case Context::Parameters: return "in a parameter list";
    case Context::Where: return "in a WHERE list";
    case Context::When: return "in a WHEN, which takes USE";
    case Context::Conditional: return "in a CONDITIONAL";
    default: return "in a method";
  }
}

std::string refusal_of(Statement::Kind kind, Context context) {
  const char* cure =
      context == Context::Method && kind == Statement::Kind::SetConstant
          ? "; a variable is assigned with :="
      : context == Context::Method && is_allowed(kind, Context::Body) ? "; move it above METHODS"
      : context != Context::Body                                      ? ""
      : kind == Statement::Kind::If
          ? "; equations are chosen by WHEN or SELECT, or with min and max"
      : is_allowed(kind, Context::Method) ? "; move it into a method, such as on_load"
                                          : "";
  return fmt::format("this statement is not allowed {}{}", describe(context), cure);
}

std::uint64_t kinds_in(const Statements& statements) {
  std::uint64_t kinds = 0;
  for (const Statement& statement : statements) kinds |= statement.kinds_within;
  return kinds;
}

}  // namespace

Statements StatementParser::statements(Context context) {
  const Deeper level = expressions_.nest();
  Statements list;
  while (at_statement()) {
    const size_t start = tokens_.place();
    try {
      statement(context, list);
    } catch (const Error& error) {
      note(error);
      tokens_.go_to(start);
      skip_statement();
    }
  }
  return list;
}

Statements StatementParser::bracketed(Context context) {
  if (!tokens_.accept("(")) return {};
  is_in_brackets_ = true;
  Statements list = statements(context);
  is_in_brackets_ = false;
  tokens_.expect(")");
  return list;
}

// notes = 'NOTES' ... 'END' 'NOTES' ';'
void StatementParser::skip_notes() {
  while (!tokens_.at_end() && !tokens_.at("END")) tokens_.take();
  for (const std::string_view word : {"END", "NOTES", ";"}) tokens_.expect(word);
}

bool StatementParser::at_end_of_body() const {
  return tokens_.at_end() || tokens_.at("METHODS") || tokens_.at("METHOD") || tokens_.at("MODEL") ||
         (tokens_.at("END") && tokens_.peek(1).kind == Token::Kind::Identifier);
}

bool StatementParser::at_statement() const {
  constexpr std::array<std::string_view, 5> closers{"END", "CASE", "OTHERWISE", "ELSE", ")"};
  return !at_end_of_body() &&
         std::ranges::none_of(closers, [&](std::string_view word) { return tokens_.at(word); });
}

// Those that come to several statements, or to none.
bool StatementParser::group(Context context, Statements& into) {
  const Position position = tokens_.position();
  if (tokens_.at("NOTES")) return skip_notes(), true;
  if (context == Context::Steps && tokens_.accept(";")) return true;
  const size_t mistakes_before = mistake_count();
  Statements members;
  if (context == Context::Body && tokens_.accept("CONDITIONAL")) {
    members = block("CONDITIONAL", Context::Conditional);
    end_block("CONDITIONAL", position, mistakes_before);
  } else if (at_data_statement(tokens_)) {
    if (context != Context::Body) throw Error(position, refusal_of(Kind::Table, context));
    members = parse_data_statement(tokens_, expressions_, library_);
  } else if (tokens_.at_word("DATASET") && tokens_.at("FROM", 2)) {
    throw Error(position,
                "qrcuda does not read DATASET; write the data as a TABLE, or interpolate in the "
                "file with linear_table");
  } else {
    return false;
  }
  if (!std::exchange(is_unclosed_, false)) end_statement();
  std::ranges::move(members, std::back_inserter(into));
  return true;
}

void StatementParser::statement(Context context, Statements& into) {
  expressions_.takes_calls = !is_procedural(context);
  if (group(context, into)) return;
  Statement result{Kind::Solve, tokens_.position()};
  if (!compound(context, result) && !command(context, result)) declaration(context, result);
  const bool may_end_bare =
      std::exchange(is_unclosed_, false) ||
      (context == Context::Steps ? tokens_.at_end() : tokens_.at(")") && is_in_brackets_);
  if (!is_allowed(result.kind, context))
    throw Error(result.position, refusal_of(result.kind, context));
  if (!may_end_bare) end_statement();
  result.kinds_within = Statement::bit(result.kind) | kinds_in(result.body);
  for (const Case& branch : result.cases) result.kinds_within |= kinds_in(branch.body);
  into.push_back(std::move(result));
}

bool StatementParser::compound(Context context, Statement& result) {
  const Position position = tokens_.position();
  const std::string_view word = tokens_.peek().text;
  const size_t mistakes_before = mistake_count();
  if (tokens_.accept("FOR")) {
    for_loop(context, result);
  } else if (tokens_.accept("IF")) {
    if (context == Context::Body) throw Error(position, refusal_of(Kind::If, context));
    if_statement(is_procedural(context) ? context : Context::Method, result);
  } else if (tokens_.accept("WHILE")) {
    result.kind = Kind::While;
    result.expressions.push_back(expressions_.expression());
    tokens_.expect("DO");
    result.body = block(word, is_procedural(context) ? context : Context::Method);
  } else if (tokens_.accept("SELECT")) {
    if (!loop_indices_.empty()) throw Error(result.position, "SELECT is not allowed inside FOR");
    result.kind = Kind::Select;
    cases("SELECT", Context::Body, result);
  } else if (tokens_.accept("SWITCH")) {
    if (!is_procedural(context)) throw Error(result.position, "SWITCH belongs in a method");
    result.kind = Kind::Switch;
    cases("SWITCH", context, result);
  } else if (tokens_.accept("WHEN")) {
    result.kind = Kind::When;
    if (result.names.empty()) result.names.push_back(automatic_label(result.position));
    cases("WHEN", Context::When, result);
  } else {
    return false;
  }
  end_block(word, position, mistakes_before);
  return true;
}

// The statements that start with a keyword and hold no others.
bool StatementParser::command(Context context, Statement& result) {
  const auto is = [&](std::string_view word, Kind kind) {
    return tokens_.accept(word) && (result.kind = kind, true);
  };
  if (tokens_.at_word("STUDY") && tokens_.peek(1).kind == Token::Kind::Identifier)
    return study(result), true;
  if (tokens_.peek().kind != Token::Kind::Keyword) return false;
  if (is("FIX", Kind::Fix) || is("FREE", Kind::Free) || is("USE", Kind::Use)) {
    result.names = expressions_.names();
    if (result.kind == Kind::Fix && tokens_.accept(":=")) {
      result.expressions.push_back(expressions_.assigned_value());
    }
  } else if (is("RUN", Kind::Run)) {
    run(result);
  } else if (is("ASSERT", Kind::Assert)) {
    result.expressions.push_back(expressions_.expression());
  } else if (is("STOP", Kind::Stop)) {
    result.word = text(tokens_.peek().kind == Token::Kind::Braced ? tokens_.take().text : "");
  } else if (is("SOLVER", Kind::Solver) || is("OPTION", Kind::Option)) {
    result.word = expressions_.identifier("a name");
    if (result.kind == Kind::Option) result.expressions.push_back(expressions_.expression());
  } else if (is("EXTERNAL", Kind::External) || is("CALL", Kind::External)) {
    result.word = expressions_.identifier("a function's name");
    if (tokens_.accept("(")) result.expressions = expressions_.items(")");
  } else if (tokens_.at("UNLINK") && !is_procedural(context)) {
    throw Error(result.position, "UNLINK belongs in a method");
  } else if (is("LINK", Kind::Ignored) || is("UNLINK", Kind::Ignored) || is("DER", Kind::Ignored) ||
             is("INDEPENDENT", Kind::Ignored)) {
    link(result);
  } else {
    return is("SOLVE", Kind::Solve) || is("BREAK", Kind::Break) || is("CONTINUE", Kind::Continue) ||
           is("RETURN", Kind::Return) || is("FALL_THROUGH", Kind::Nothing);
  }
  return true;
}

// What starts with a name or an expression.
void StatementParser::declaration(Context context, Statement& result) {
  if (tokens_.at("MINIMIZE") || tokens_.at("MAXIMIZE")) return labelled(context, result);
  Expr first = expressions_.expression();
  if (first.kind != Expr::Kind::Reference) return equation(context, std::move(first), result);
  if (context == Context::Where && (tokens_.at(";") || tokens_.at(")"))) {
    return equation(context, std::move(first), result);
  }
  result.names.push_back(std::move(first.name));
  if (context == Context::Steps && (tokens_.at_end() || tokens_.at(";") || tokens_.at("::"))) {
    result.kind = Kind::Run;
    return run(result);
  }
  if (tokens_.accept(":")) return labelled(context, result);
  if (tokens_.at(":=") || tokens_.at(":==")) {
    result.kind = tokens_.take().text == ":=" ? Kind::Assign : Kind::SetConstant;
    result.expressions.push_back(result.kind == Kind::Assign ? expressions_.assigned_value()
                                                             : expressions_.expression());
    return;
  }
  if (tokens_.accept(",")) {
    for (Name& name : expressions_.names()) result.names.push_back(std::move(name));
  }
  name_list_statement(result);
}

// What may follow `label:`.
void StatementParser::labelled(Context context, Statement& result) {
  if (tokens_.at("WHEN")) {
    compound(context, result);
  } else if (tokens_.at("MINIMIZE") || tokens_.at("MAXIMIZE")) {
    result.is_maximized = tokens_.take().text == "MAXIMIZE";
    result.kind = Kind::Objective;
    if (result.names.empty()) result.names.push_back(automatic_label(result.position));
    result.expressions.push_back(expressions_.expression());
  } else if (tokens_.at("(", 1) && has_black_box_markers()) {
    black_box(result);
  } else {
    equation(context, expressions_.expression(), result);
  }
}

bool StatementParser::has_black_box_markers() const {
  size_t ahead = 0;
  while (tokens_.peek(ahead).kind != Token::Kind::End && !tokens_.at(";", ahead)) ++ahead;
  return tokens_.at("INPUT", ahead - 1);
}

// black_box = function '(' names ':' 'INPUT' ';' names ':' 'OUTPUT' (';' name ':' 'DATA')? ')'
void StatementParser::black_box(Statement& result) {
  result.kind = Kind::BlackBox;
  Expr call{.kind = Expr::Kind::Call, .position = tokens_.position(), .op = Operator::Function};
  call.called = expressions_.identifier("a function's name");
  tokens_.expect("(");
  for (Name& name : expressions_.names()) call.operands.push_back(reference_to(std::move(name)));
  result.expressions.push_back(std::move(call));
  for (const std::string_view word : {":", "INPUT", ";"}) tokens_.expect(word);
  result.sources = expressions_.names();
  for (const std::string_view word : {":", "OUTPUT"}) tokens_.expect(word);
  if (tokens_.accept(";") && !tokens_.at(")")) {
    result.data = expressions_.name();
    for (const std::string_view word : {":", "DATA"}) tokens_.expect(word);
    tokens_.accept(";");
  }
  tokens_.expect(")");
}

void StatementParser::equation(Context context, Expr expression, Statement& result) {
  const Operator op = expression.kind == Expr::Kind::Chain && expression.operands.size() == 2
                          ? expression.operands[1].joiner
                          : Operator::Plus;
  if (context == Context::Where) {
    result.kind = Kind::Require;
  } else if (op == Operator::Same || op == Operator::Different) {
    result.kind = Kind::Logical;
    result.is_condition = context == Context::Conditional;
  } else if (op >= Operator::Equal && op <= Operator::GreaterEqual) {
    result.kind = context == Context::Conditional ? Kind::Condition : Kind::Relation;
  } else {
    if (expression.kind == Expr::Kind::Chain && expression.operands.size() > 2 &&
        expression.operands[2].joiner >= Operator::Equal)
      throw Error(expression.operands[2].position,
                  "a relation has two sides; write a second one for this");
    tokens_.fail_expected("'=' or another relation");
  }
  if (is_procedural(context)) {
    throw Error(result.position, "an equation is not allowed in a method; to assign, write :=");
  }
  if (result.names.empty() && context != Context::Where) {
    result.names.push_back(automatic_label(result.position));
  }
  result.expressions.push_back(std::move(expression));
  tokens_.accept(Token::Kind::Text);
}

void StatementParser::name_list_statement(Statement& result) {
  const auto is = [&](std::string_view word, Kind kind) {
    return tokens_.accept(word) && (result.kind = kind, true);
  };
  if (is("IS_A", Kind::IsA) || is("IS_REFINED_TO", Kind::RefinedTo)) {
    type_reference(result);
    if (tokens_.accept("(")) result.expressions = expressions_.items(")");
    if (tokens_.accept("WITH_VALUE")) result.expected.push_back(expressions_.expression());
  } else if (is("WILL_BE", Kind::WillBe)) {
    type_reference(result);
    if (tokens_.accept("(")) expressions_.items(")");
    if (tokens_.accept("WITH_VALUE")) result.expected.push_back(expressions_.expression());
  } else if (is("ALIASES", Kind::Aliases)) {
    aliases(result);
  } else if (!is("ARE_THE_SAME", Kind::Merge) && !is("ARE_ALIKE", Kind::Alike) &&
             !is("WILL_BE_THE_SAME", Kind::WillBeSame) &&
             !is("WILL_NOT_BE_THE_SAME", Kind::WillDiffer)) {
    tokens_.fail_expected("IS_A, ':=', '=' or the like");
  }
}

// aliases = name | '(' names ')' 'WHERE' name 'IS_A' type ('WITH_VALUE' '(' items ')')?
void StatementParser::aliases(Statement& result) {
  if (!tokens_.accept("(")) return result.sources.push_back(expressions_.name());
  if (result.names.size() > 1 || result.names[0].back().id != nullptr) {
    throw Error(result.position, "ALIASES (...) declares one array, such as a[s]");
  }
  result.kind = Kind::ArrayAlias;
  result.sources = expressions_.names();
  for (const std::string_view word : {")", "WHERE"}) tokens_.expect(word);
  result.names.push_back(expressions_.name());
  tokens_.expect("IS_A");
  type_reference(result);
  if (result.type->member_kind == Value::Kind::Undefined) {
    throw Error(result.position, "the subscripts of ALIASES (...) must be a set");
  }
  if (!tokens_.accept("WITH_VALUE")) return;
  tokens_.expect("(");
  result.expressions = expressions_.items(")");
}

// type = identifier | 'set' 'OF' identifier
void StatementParser::type_reference(Statement& result) {
  const Position position = tokens_.position();
  Symbol name = expressions_.identifier("a type");
  if (*name == "set") {
    tokens_.expect("OF");
    name = text("set OF " + *expressions_.identifier("integer_constant or symbol_constant"));
  }
  result.type = &library_.require(name, position);
}

// for = 'FOR' index 'IN' set direction? ('CREATE' | 'DO' | 'CHECK' | 'EXPECT') ... 'END' 'FOR'
void StatementParser::for_loop(Context context, Statement& result) {
  result.kind = Kind::For;
  result.word = expressions_.identifier("an index");
  tokens_.expect("IN");
  result.expressions.push_back(expressions_.expression());
  result.decreasing = !tokens_.accept("INCREASING") && tokens_.accept("DECREASING");
  if (context != Context::Where || !tokens_.accept("EXPECT")) {
    tokens_.expect(is_procedural(context) ? "DO" : context == Context::Where ? "CHECK" : "CREATE");
  }
  loop_indices_.push_back(result.word);
  result.body = block("FOR", context);
  loop_indices_.pop_back();
}

// if = 'IF' expression 'THEN' ... ('ELSE' ...)? 'END' 'IF'
void StatementParser::if_statement(Context context, Statement& result) {
  result.kind = Kind::If;
  result.expressions.push_back(expressions_.expression());
  tokens_.expect("THEN");
  result.body = block("IF", context);
  if (tokens_.accept("ELSE")) result.otherwise = block("IF", context);
}

// cases = selectors (('CASE' values | 'OTHERWISE') ':' ...)* 'END' keyword
void StatementParser::cases(std::string_view keyword, Context context, Statement& result) {
  const bool has_brackets = tokens_.accept("(");
  for (Name& name : expressions_.names())
    result.expressions.push_back(reference_to(std::move(name)));
  if (has_brackets) tokens_.expect(")");
  while (!tokens_.at("END") && !at_end_of_body()) {
    Case branch;
    const Position position = tokens_.position();
    if (!tokens_.accept("OTHERWISE")) {
      tokens_.expect("CASE");
      do {
        branch.values.push_back(case_value());
      } while (tokens_.accept(","));
      if (branch.values.size() != result.expressions.size()) {
        throw Error(position, "a CASE needs one value for each selector");
      }
    }
    tokens_.expect(":");
    branch.body = block(keyword, context);
    result.cases.push_back(std::move(branch));
  }
}

Value StatementParser::case_value() {
  if (tokens_.accept("ANY")) return {};
  const bool is_negative = tokens_.accept("-");
  const Expr literal = expressions_.expression();
  if (literal.kind != Expr::Kind::Literal || literal.value.kind == Value::Kind::Real ||
      (is_negative && literal.value.kind != Value::Kind::Integer)) {
    throw Error(literal.position, "a CASE takes an integer, a symbol, TRUE, FALSE or ANY");
  }
  return is_negative ? Value::of_integer(-literal.value.bits) : literal.value;
}

// run = (name '.')? (type '::')? method
void StatementParser::run(Statement& result) {
  if (result.names.empty()) result.names.push_back(expressions_.name());
  Name& path = result.names[0];
  if (path.back().id == nullptr) throw Error(path.back().position, "expected a method's name");
  result.word = path.back().id;
  path.pop_back();
  if (tokens_.accept("::")) {
    result.type_name = std::exchange(result.word, expressions_.identifier("a method's name"));
  }
  if (path.empty()) result.names.clear();
}

// study = 'STUDY' names ('VARY' name 'FROM' expression 'TO' expression
//     ('STEPS' expression ('LINEAR' | 'LOG')? | ('STEP' | 'RATIO') expression))?
//     ('RUN' method)? 'NOW'? ('FILE' text)?
void StatementParser::study(Statement& result) {
  result.kind = Kind::Study;
  tokens_.take();
  result.names = expressions_.names();
  if (tokens_.accept_word("VARY")) {
    result.sources.push_back(expressions_.name());
    tokens_.expect("FROM");
    result.expressions.push_back(expressions_.expression());
    if (!tokens_.accept_word("TO")) tokens_.fail_expected("TO");
    result.expressions.push_back(expressions_.expression());
    if (!tokens_.at_word("STEPS") && !tokens_.at_word("STEP") && !tokens_.at_word("RATIO"))
      tokens_.fail_expected("STEPS, STEP or RATIO");
    result.word = text(tokens_.take().text);
    result.expressions.push_back(expressions_.expression());
    if (*result.word == "STEPS" && !tokens_.accept_word("LINEAR") && tokens_.accept_word("LOG"))
      result.word = text("LOG");
  }
  if (tokens_.accept("RUN")) result.method = expressions_.identifier("a method's name");
  tokens_.accept_word("NOW");
  if (tokens_.accept_word("FILE"))
    result.file = text(tokens_.expect(Token::Kind::Text, "a name in double quotes"));
}

// What follows LINK, UNLINK, DER or INDEPENDENT.
void StatementParser::link(Statement& result) {
  result.word = text(
      "LINK, DER and INDEPENDENT are ignored: qrcuda does not integrate, and takes derivatives "
      "for ordinary variables");
  result.is_of_derivatives = !tokens_.previous().text.ends_with("LINK");
  for (int depth = 0; !tokens_.at_end() && (depth > 0 || !tokens_.at(";")); tokens_.take()) {
    if (tokens_.at("=")) throw Error(result.position, std::string(no_integration));
    depth += tokens_.at("(") ? 1 : tokens_.at(")") ? -1 : 0;
    result.is_of_derivatives = result.is_of_derivatives || tokens_.peek().text == "ode";
  }
}

Name StatementParser::automatic_label(Position position) {
  Name label{{position, text(fmt::format("{}_{}", *owner_, ++unlabelled_))}};
  for (const Symbol index : loop_indices_) {
    label.push_back({position, nullptr, {reference_to({{position, index}})}});
  }
  return label;
}

}  // namespace qrcuda::ascend
