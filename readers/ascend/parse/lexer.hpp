#pragma once

#include <vector>

#include "readers/ascend/parse/source.hpp"

namespace qrcuda::ascend {

struct Token {
  enum class Kind { End, Identifier, Keyword, Integer, Real, Quoted, Text, Braced, Mark, Invalid };
  Kind kind;
  std::string_view text;  // Without quotes or braces. For Invalid, what is wrong.
  size_t offset;
};

bool is_keyword(std::string_view word);

// A file's tokens, and a place among them.
class Tokens {
 public:
  explicit Tokens(const SourceFile& file);

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  // At the start, the first itself.
  const Token& previous() const { return tokens_[std::max<size_t>(next_, 1) - 1]; }
  Position position(size_t ahead = 0) const { return {&file_, peek(ahead).offset}; }
  char letter() const { return file_.text[peek().offset]; }
  bool starts_line() const;
  // Of a statement.
  bool at_second_word() const { return next_ >= 2 && tokens_[next_ - 2].text == ";"; }
  // Whether a semicolon that is not here has most likely been forgotten.
  bool lacks_semicolon() const;
  bool at_end() const { return peek().kind == Token::Kind::End; }
  // Whether a keyword or mark is next.
  bool at(std::string_view text, size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return (token.kind == Token::Kind::Keyword || token.kind == Token::Kind::Mark) &&
           token.text.front() == text.front() && token.text == text;
  }
  // The same for a word that is a keyword in some statements alone.
  bool at_word(std::string_view word, size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::Identifier && peek(ahead).text == word;
  }

  bool ends_with(std::string_view text) const {
    return tokens_.size() > 1 && tokens_[tokens_.size() - 2].text == text;
  }

  size_t place() const { return next_; }
  void go_to(size_t place) { next_ = place; }
  const Token& take();
  bool accept(std::string_view text) { return at(text) && (++next_, true); }
  bool accept(Token::Kind kind);
  bool accept_word(std::string_view word) { return at_word(word) && (++next_, true); }
  Error fault_of_expected(std::string_view what) const;
  // These throw Error.
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  [[noreturn]] void fail_expected(std::string_view what) const { throw fault_of_expected(what); }

 private:
  size_t end_of_previous() const;

  const SourceFile& file_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace qrcuda::ascend
