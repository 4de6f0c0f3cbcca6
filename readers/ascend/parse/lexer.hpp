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

// A file's tokens, and a place among them.
class Tokens {
 public:
  explicit Tokens(const SourceFile& file);

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  Position position() const { return {&file_, peek().offset}; }
  bool at_end() const { return peek().kind == Token::Kind::End; }
  // Whether a keyword or mark is next.
  bool at(std::string_view text, size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return (token.kind == Token::Kind::Keyword || token.kind == Token::Kind::Mark) &&
           token.text.front() == text.front() && token.text == text;
  }

  bool ends_with(std::string_view text) const {
    return tokens_.size() > 1 && tokens_[tokens_.size() - 2].text == text;
  }

  const Token& take();
  bool accept(std::string_view text) { return at(text) && (++next_, true); }
  bool accept(Token::Kind kind);
  // These throw Error.
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  const SourceFile& file_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace qrcuda::ascend
