#pragma once

#include <optional>
#include <span>

#include "readers/ascend/parse/lexer.hpp"
#include "readers/ascend/parse/limits.hpp"
#include "readers/ascend/parse/syntax.hpp"

namespace qrcuda::ascend {

// "there is no function sinn; did you mean sin?"
std::string no_such_function(std::string_view name);

// All of its functions throw Error.
class ExpressionParser {
 public:
  ExpressionParser(Tokens& tokens, Pool& pool) : tokens_(tokens), pool_(pool) {}

  Expr expression();
  // An expression, or a lone number on an offset scale.
  Expr assigned_value();
  // The next token must be one.
  Expr number();
  Name name();
  std::vector<Name> names();
  Symbol identifier(std::string_view what);
  // Items up to and including `close`.
  std::vector<Expr> items(std::string_view close);

  // Bounds the depth of everything that is parsed, and so of all recursion over it.
  Deeper nest() { return {depth_, most_nesting, "this is nested", tokens_.position()}; }

  // If not, an unknown function is refused at once, as it cannot be an imported one.
  bool takes_calls = true;

 private:
  Expr item();
  Expr generator(Expr first);
  Expr chain(size_t level);
  Expr signed_power();
  Expr primary();
  Expr function_call();
  Expr extremum(Operator op, Position position);
  Expr call(std::string_view word, Position position);
  Expr satisfied();
  std::optional<Expr> keyword_literal();

  Tokens& tokens_;
  Pool& pool_;
  int depth_ = 0;
};

// A text that is one expression. Throws Error.
Expr parse_formula(Pool& pool, const SourceFile& text);

}  // namespace qrcuda::ascend
