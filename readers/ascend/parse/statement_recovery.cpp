// The part of StatementParser that notes a mistake and finds where to go on.
#include <fmt/core.h>

#include <algorithm>

#include "readers/ascend/parse/statement_parser.hpp"

namespace qrcuda::ascend {
namespace {

bool is_block_word(const Tokens& tokens, size_t ahead = 0) {
  constexpr std::array<std::string_view, 7> words{"FOR",    "IF",   "WHILE",      "SELECT",
                                                  "SWITCH", "WHEN", "CONDITIONAL"};
  return std::ranges::any_of(words, [&](std::string_view word) { return tokens.at(word, ahead); });
}

bool is_data_word(const Tokens& tokens, size_t ahead = 0) {
  return tokens.at_word("TABLE", ahead) || tokens.at_word("VALUES", ahead) ||
         tokens.at_word("DATASET", ahead);
}

bool at_data_block(const Tokens& tokens) {
  return is_data_word(tokens) && tokens.peek(1).kind == Token::Kind::Identifier;
}

bool at_block_end(const Tokens& tokens) {
  return tokens.at("END") && (is_block_word(tokens, 1) || is_data_word(tokens, 1));
}

}  // namespace

void StatementParser::note(const Error& error) {
  if (mistakes_ == nullptr) throw error;
  mistakes_->add(error);
}

void StatementParser::end_statement() {
  if (tokens_.accept(";")) return;
  if (!tokens_.lacks_semicolon()) tokens_.fail_expected("';'");
  note(tokens_.fault_of_expected("';'"));
}

Statements StatementParser::block(std::string_view word, Context context) {
  open_blocks_.push_back(word);
  Statements body = statements(context);
  open_blocks_.pop_back();
  return body;
}

// An END that belongs to a block further out is left for that.
void StatementParser::end_block(std::string_view word, Position start, size_t mistakes_before) {
  const bool has_end = tokens_.at("END");
  const std::string_view found = tokens_.peek(1).text;
  const bool is_own =
      has_end && (found == word || found == ";" ||
                  (is_block_word(tokens_, 1) && std::ranges::count(open_blocks_, found) == 0));
  if (is_own && found != word)
    note(Error(tokens_.position(1), fmt::format("expected END {}", word)));
  if (is_own) {
    tokens_.take();
    if (found != ";") tokens_.take();
    return;
  }
  // A mistake within it may have taken the END along.
  if (mistake_count() == mistakes_before)
    note(Error(start, fmt::format("this {0} has no END {0}", word)));
  is_unclosed_ = true;
}

// From its first token, past its semicolon; for a block, past that of its END.
void StatementParser::skip_statement() {
  int blocks = 0, brackets = 0;
  bool is_black_box = false;
  for (bool is_first = true; !tokens_.at_end(); tokens_.take(), is_first = false) {
    if (blocks > 0 && at_block_end(tokens_)) {
      --blocks;
      tokens_.take();
      continue;
    }
    const bool is_closer = tokens_.at(")") ? brackets == 0 && is_in_brackets_
                           : blocks > 0    ? at_end_of_body()
                                           : !at_statement();
    if (is_closer && !is_first) return;
    if (tokens_.at(";") && blocks == 0 && !(is_black_box && brackets > 0))
      return void(tokens_.take());
    if (is_block_word(tokens_) || (is_first && at_data_block(tokens_))) ++blocks;
    brackets += tokens_.at("(") ? 1 : tokens_.at(")") ? -1 : 0;
    is_black_box = is_black_box || tokens_.at("INPUT");
  }
}

}  // namespace qrcuda::ascend
