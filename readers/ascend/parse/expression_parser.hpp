#pragma once

#include <optional>
#include <span>

#include "readers/ascend/parse/lexer.hpp"
#include "readers/ascend/parse/limits.hpp"
#include "readers/ascend/parse/syntax.hpp"

namespace qrcuda::ascend {

// All of its functions throw Error.
class ExpressionParser {
 public:
  ExpressionParser(Tokens& tokens, Pool& pool) : tokens_(tokens), pool_(pool) {}

  Expr expression();
  // An expression, or a lone number on an offset scale.
  Expr assigned_value();
  Name name();
  std::vector<Name> names();
  Symbol identifier(std::string_view what);
  // Items up to and including `close`.
  std::vector<Expr> items(std::string_view close);

  // Bounds the depth of everything that is parsed, and so of all recursion over it.
  Deeper nest() { return {depth_, most_nesting, "this is nested", tokens_.position()}; }

 private:
  Expr item();
  Expr generator(Expr first);
  Expr chain(size_t level);
  Expr signed_power();
  Expr primary();
  Expr number();
  Expr function_call();
  Expr satisfied();
  std::optional<Expr> keyword_literal();

  Tokens& tokens_;
  Pool& pool_;
  int depth_ = 0;
};

}  // namespace qrcuda::ascend
