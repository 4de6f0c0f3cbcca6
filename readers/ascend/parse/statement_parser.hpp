#pragma once

#include "readers/ascend/parse/expression_parser.hpp"
#include "readers/ascend/parse/types.hpp"

namespace qrcuda::ascend {

// Where a statement stands, which decides what it may be.
enum class Context { Body, Parameters, Where, When, Conditional, Method, Steps };

// All of its functions throw Error.
class StatementParser {
 public:
  // `owner` names the equations that have no label.
  StatementParser(Tokens& tokens, Library& library, Symbol owner)
      : tokens_(tokens), library_(library), expressions_(tokens, library.pool), owner_(owner) {}

  // Up to the first token that cannot start one.
  Statements statements(Context context);
  void skip_notes();

 private:
  using Kind = Statement::Kind;

  bool at_statement() const;
  void statement(Context context, Statements& into);
  bool compound(Context context, Statement& result);
  bool command(Context context, Statement& result);
  void declaration(Context context, Statement& result);
  void labelled(Context context, Statement& result);
  bool has_black_box_markers() const;
  void black_box(Statement& result);
  void equation(Context context, Expr expression, Statement& result);
  void name_list_statement(Statement& result);
  void aliases(Statement& result);
  void type_reference(Statement& result);
  void for_loop(Context context, Statement& result);
  void if_statement(Context context, Statement& result);
  void cases(std::string_view keyword, Context context, Statement& result);
  Value case_value();
  void run(Statement& result);
  void skip_to_semicolon();
  Name automatic_label(Position position);
  Symbol text(std::string_view words) { return library_.pool.symbol(words); }

  Tokens& tokens_;
  Library& library_;
  ExpressionParser expressions_;
  Symbol owner_;
  std::vector<Symbol> loop_indices_;
  int unlabelled_ = 0;
};

}  // namespace qrcuda::ascend
