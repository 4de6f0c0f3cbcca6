#pragma once

#include "readers/ascend/parse/expression_parser.hpp"
#include "readers/ascend/parse/mistakes.hpp"
#include "readers/ascend/parse/types.hpp"

namespace qrcuda::ascend {

// Where a statement stands, which decides what it may be.
enum class Context { Body, Parameters, Where, When, Conditional, Method, Steps };

// All of its functions throw Error.
class StatementParser {
 public:
  // `owner` names the equations that have no label. With `mistakes`, a faulty statement is noted
  // there and passed over.
  StatementParser(Tokens& tokens, Library& library, Symbol owner, Mistakes* mistakes = nullptr)
      : tokens_(tokens),
        library_(library),
        expressions_(tokens, library.pool),
        owner_(owner),
        mistakes_(mistakes) {}

  // Up to the first token that cannot start one.
  Statements statements(Context context);
  // '(' statements ')', or nothing.
  Statements bracketed(Context context);
  void skip_notes();
  // Takes a semicolon.
  void end_statement();

 private:
  using Kind = Statement::Kind;

  bool at_end_of_body() const;
  bool at_statement() const;
  bool group(Context context, Statements& into);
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
  void study(Statement& result);
  void link(Statement& result);
  Name automatic_label(Position position);
  Symbol text(std::string_view words) { return library_.pool.symbol(words); }

  // In statement_recovery.cpp.
  void note(const Error& error);
  size_t mistake_count() const { return mistakes_ == nullptr ? 0 : mistakes_->count(); }
  Statements block(std::string_view word, Context context);
  void end_block(std::string_view word, Position start, size_t mistakes_before);
  void skip_statement();

  Tokens& tokens_;
  Library& library_;
  ExpressionParser expressions_;
  Symbol owner_;
  Mistakes* mistakes_;
  std::vector<Symbol> loop_indices_;
  std::vector<std::string_view> open_blocks_;
  bool is_in_brackets_ = false;
  bool is_unclosed_ = false;  // The block at hand has no END, and so no semicolon.
  int unlabelled_ = 0;
};

}  // namespace qrcuda::ascend
