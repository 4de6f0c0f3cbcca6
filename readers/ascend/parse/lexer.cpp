#include "readers/ascend/parse/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "readers/ascend/parse/cures.hpp"

namespace qrcuda::ascend {
namespace {

constexpr size_t npos = std::string_view::npos;
// Text pasted from a web page is indented with these.
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_blank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == '\x1A';
}
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    while (true) {
      while (is_blank(ahead(0))) ++at_;
      start_ = at_;
      if (text_.substr(at_).starts_with(no_break_space)) {
        at_ += no_break_space.size();
        continue;
      }
      if (!text_.substr(at_).starts_with("(*")) break;
      if (!skip_nested("(*", "*)")) return invalid("this comment is never closed");
    }
    if (at_ == text_.size()) return token(Token::Kind::End);
    const char first = text_[at_];
    if (is_letter(first)) return word();
    if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) return number();
    if (first == '\'' || first == '"') return quoted(first);
    if (first != '{') return mark();
    return skip_nested("{", "}") ? enclosed(Token::Kind::Braced)
                                 : invalid("this brace is never closed");
  }

 private:
  char ahead(size_t count) const { return at_ + count < text_.size() ? text_[at_ + count] : '\0'; }
  Token token(Token::Kind kind) const { return {kind, text_.substr(start_, at_ - start_), start_}; }
  Token enclosed(Token::Kind kind) const {
    return {kind, text_.substr(start_ + 1, at_ - start_ - 2), start_};
  }
  Token invalid(std::string_view reason) const { return {Token::Kind::Invalid, reason, start_}; }

  bool skip_nested(std::string_view open, std::string_view close) {
    for (int depth = 0; at_ < text_.size();) {
      const bool opens = text_[at_] == open[0] && text_.substr(at_).starts_with(open);
      const bool closes = text_[at_] == close[0] && text_.substr(at_).starts_with(close);
      at_ += opens || closes ? open.size() : 1;
      depth += opens ? 1 : closes ? -1 : 0;
      if (depth == 0) return true;
    }
    return false;
  }

  Token word() {
    while (is_letter(ahead(0)) || is_digit(ahead(0)) || ahead(0) == '_') ++at_;
    return token(is_keyword(token(Token::Kind::Identifier).text) ? Token::Kind::Keyword
                                                                 : Token::Kind::Identifier);
  }

  Token number() {
    const auto digits = [&] {
      while (is_digit(ahead(0))) ++at_;
    };
    digits();
    const size_t whole_end = at_;
    if (ahead(0) == '.' && ahead(1) != '.') {
      ++at_;
      digits();
    }
    const size_t sign = ahead(1) == '+' || ahead(1) == '-' ? 1 : 0;
    if ((ahead(0) | 0x20) == 'e' && is_digit(ahead(1 + sign))) {
      at_ += 1 + sign;
      digits();
    }
    return token(at_ == whole_end ? Token::Kind::Integer : Token::Kind::Real);
  }

  Token quoted(char quote) {
    const size_t end =
        quote == '"' ? text_.find('"', at_ + 1) : text_.find_first_of("'\n", at_ + 1);
    if (end == npos || text_[end] != quote) {
      ++at_;
      return invalid("this quote is never closed");
    }
    at_ = end + 1;
    return enclosed(quote == '"' ? Token::Kind::Text : Token::Kind::Quoted);
  }

  Token mark() {
    for (const std::string_view mark : {":==", ":=", "::", "==", "!=", "<=", ">=", "<>", ".."}) {
      if (text_[at_] != mark[0] || !text_.substr(at_).starts_with(mark)) continue;
      at_ += mark.size();
      return token(Token::Kind::Mark);
    }
    if (std::string_view("()[],;:.=<>+-*/^|").find(text_[at_++]) != npos)
      return token(Token::Kind::Mark);
    return invalid((text_[start_] & 0x80) != 0
                       ? "only comments, notes and symbols may have characters outside ASCII"
                       : "this character has no meaning here");
  }

  std::string_view text_;
  size_t at_ = 0, start_ = 0;
};

}  // namespace

bool is_keyword(std::string_view word) {
  // clang-format off
  static const std::unordered_set<std::string_view> keywords{
      "ADD", "ALIASES", "AND", "ANY", "ARE_ALIKE", "ARE_THE_SAME", "ASSERT", "ATOM", "BREAK", "CALL",
      "CARD", "CASE", "CHECK", "CHOICE", "CONDITIONAL", "CONSTANT", "CONTINUE", "CREATE", "DATA",
      "DECREASING", "DEFAULT", "DEFINITION", "DER", "DIMENSION", "DIMENSIONLESS", "DO", "ELSE", "END",
      "EXPECT", "EXTERNAL", "FALL_THROUGH", "FALSE", "FIX", "FOR", "FREE", "FROM", "GLOBAL", "IF",
      "IMPORT", "IN", "INCREASING", "INDEPENDENT", "INPUT", "INTERSECTION", "IS_A", "IS_REFINED_TO",
      "LINK", "MAXIMIZE", "MAX_INTEGER", "MAX_REAL", "METHOD", "METHODS", "MINIMIZE", "MODEL", "NOT",
      "NOTES", "OF", "OPTION", "OR", "OTHERWISE", "OUTPUT", "PROD", "PROVIDE", "REFINES", "REPLACE",
      "REQUIRE", "RETURN", "RUN", "SATISFIED", "SELECT", "SOLVE", "SOLVER", "STOP", "SUCH_THAT", "SUM",
      "SWITCH", "THEN", "TRUE", "UNION", "UNITS", "UNIVERSAL", "UNLINK", "USE", "WHEN", "WHERE",
      "WHILE", "WILL_BE", "WILL_BE_THE_SAME", "WILL_NOT_BE_THE_SAME", "WITH_VALUE"};
  // clang-format on
  return word.size() > 1 && word[1] <= 'Z' && keywords.contains(word);
}

Tokens::Tokens(const SourceFile& file) : file_(file) {
  if (file.text.find('\0') != npos) {
    throw Error({&file, 0}, "the file is binary or UTF-16; save it as UTF-8");
  }
  Lexer lexer(file.text);
  do {
    tokens_.push_back(lexer.next());
  } while (tokens_.back().kind != Token::Kind::End);
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (!at_end()) ++next_;
  return token;
}

bool Tokens::accept(Token::Kind kind) { return peek().kind == kind && (++next_, true); }

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail_expected(fmt::format("'{}'", text));
}

std::string_view Tokens::expect(Token::Kind kind, std::string_view what) {
  if (peek().kind != kind) fail_expected(what);
  return take().text;
}

bool Tokens::starts_line() const {
  const std::string_view gap =
      std::string_view(file_.text).substr(end_of_previous(), peek().offset - end_of_previous());
  return next_ == 0 || at_end() || gap.find('\n') != npos;
}

size_t Tokens::end_of_previous() const {
  if (next_ == 0) return 0;
  const Token& token = previous();
  if (token.kind == Token::Kind::Invalid) return token.offset + 1;
  const bool is_enclosed = token.kind >= Token::Kind::Quoted && token.kind <= Token::Kind::Braced;
  return token.offset + token.text.size() + (is_enclosed ? 2 : 0);
}

bool Tokens::lacks_semicolon() const {
  return peek().kind != Token::Kind::Invalid && (starts_line() || at("END"));
}

Error Tokens::fault_of_expected(std::string_view what) const {
  if (what == "';'" && lacks_semicolon()) return {{&file_, end_of_previous()}, "expected ';' here"};
  if (at_end())
    return {{&file_, end_of_previous()}, fmt::format("expected {}, but the text ends", what)};
  if (peek().kind == Token::Kind::Invalid)
    return {position(), std::string(peek().text) + cure_at(*this, what)};
  return {position(), fmt::format("expected {}, found {:?}{}", what, peek().text.substr(0, 30),
                                  cure_at(*this, what))};
}

}  // namespace qrcuda::ascend
