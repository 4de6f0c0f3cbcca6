#include "readers/ascend/parse/cures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace qrcuda::ascend {
namespace {

using Kind = Token::Kind;

bool is_numeral(const Token& token) {
  return token.kind == Kind::Integer || token.kind == Kind::Real;
}
bool is_mark(const Token& token, std::string_view text) {
  return token.kind == Kind::Mark && token.text == text;
}

// Empty if there is none.
std::string keyword_meant(const Token& token) {
  if (token.kind != Kind::Identifier) return "";
  std::string word(token.text);
  for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
  if (word == "ISA" || word == "IS" || word == "IS_AN") return "IS_A";
  if (word == "ENDFOR" || word == "ENDIF") return "END " + word.substr(3);
  if (word == "ELSEIF" || word == "ELIF") return "ELSE IF, with an END IF for each IF";
  return is_keyword(word) ? word : "";
}

std::string_view cure_of_mismatch(std::string_view expected, const Tokens& tokens) {
  struct Mismatch {
    std::string_view expected, found, cure;
  };
  constexpr std::string_view assignments =
      "a variable is assigned in a method with :=, and a constant in a statement of its own with "
      ":==";
  constexpr std::string_view relation = "'=' or another relation", loop = "write FOR i IN [1..n]";
  constexpr auto mismatches = std::to_array<Mismatch>(
      {{"';'", "=", assignments},
       {"';'", ":=", assignments},
       {"';'", ":==", assignments},
       {relation, ":=", "an equation is written with ="},
       {relation, "IS_A", "a name has only letters, digits and _, and subscripts as in x[1..n]"},
       {"'IN'", "=", loop},
       {"'CREATE'", "..", loop},
       {"'DO'", "..", loop},
       {"'CREATE'", "DO", "DO is for methods"},
       {"'DO'", "CREATE", "CREATE is for declarations"}});
  for (const Mismatch& mismatch : mismatches) {
    if (mismatch.expected == expected && tokens.at(mismatch.found)) return mismatch.cure;
  }
  return "";
}

std::string cure_of_token(const Tokens& tokens) {
  const Token &before = tokens.previous(), &token = tokens.peek();
  const bool is_slashed = (is_mark(before, "/") && (tokens.at("/") || tokens.at("*"))) ||
                          (tokens.at("/") && (tokens.at("/", 1) || tokens.at("*", 1)));
  if (is_slashed || tokens.letter() == '#' || tokens.letter() == '%')
    return "a comment is written (* like this *)";
  if (is_mark(before, "*") && tokens.at("*")) return "a power is written x^2";
  if (tokens.at("DER")) return std::string(no_integration);
  if (token.kind == Kind::Text) return "a symbol has single quotes";
  if (token.kind == Kind::Braced && token.text.find_first_of(",'") != std::string_view::npos)
    return "a set is written in square brackets";
  if (token.kind == Kind::Braced) return "units can only follow a number, as in 1 {m}";
  if (token.kind == Kind::Keyword && (tokens.at(",", 1) || tokens.at("IS_A", 1)))
    return "a keyword cannot be a name";
  if (tokens.letter() == '&') return "write AND";
  if (is_mark(before, "=") && (tokens.at(">") || tokens.at("<")))
    return fmt::format("write {}=", token.text);
  if (is_mark(before, ";") && tokens.at(";")) return "remove it";
  if (is_numeral(before) && tokens.at(":")) return "a range is written 1..5";
  if (is_numeral(before) && tokens.at(",") && is_numeral(tokens.peek(1)))
    return "the decimal mark is a point";
  if (before.kind == Kind::Keyword && (before.text == "SUM" || before.text == "PROD"))
    return fmt::format("write {}[x[i] | i IN [1..n]]", before.text);
  return "";
}

std::string cure_of_neighbours(const Tokens& tokens) {
  const Token &before = tokens.previous(), &token = tokens.peek();
  if (before.kind == Kind::Identifier && token.kind == Kind::Identifier &&
      tokens.at_second_word()) {
    return tokens.at(";", 1) || tokens.at(",", 1)
               ? fmt::format("a declaration is written {} IS_A {}", token.text, before.text)
               : "a label is followed by ':', a list needs ',' and a product '*'";
  }
  if (is_numeral(before) && (token.kind == Kind::Identifier || is_mark(token, "[")))
    return fmt::format("units go in braces, as in {} {{{}}}, and a product needs *", before.text,
                       token.kind == Kind::Identifier ? token.text : "m");
  const bool ends_operand = is_numeral(before) || before.kind == Kind::Identifier ||
                            before.kind == Kind::Braced || is_mark(before, ")") ||
                            is_mark(before, "]");
  const bool starts_operand =
      is_numeral(token) || token.kind == Kind::Identifier || is_mark(token, "(");
  return ends_operand && starts_operand ? "is an operator or a comma missing?" : "";
}

std::string as_cure(std::string_view advice) {
  return advice.empty() ? "" : fmt::format("; {}", advice);
}

}  // namespace

std::string cure_at(const Tokens& tokens, std::string_view expected) {
  if (const std::string_view cure = cure_of_mismatch(expected, tokens); !cure.empty())
    return as_cure(cure);
  if (const std::string cure = cure_of_token(tokens); !cure.empty()) return as_cure(cure);
  // A word before is the likelier one in "for i in", and the one at hand in "data is_a".
  std::string keyword = keyword_meant(tokens.peek());
  if (const std::string first = keyword_meant(tokens.previous());
      !first.empty() && keyword != "IS_A" && (!tokens.starts_line() || keyword.empty()))
    return fmt::format("; write {} in place of {}", first, tokens.previous().text);
  if (!keyword.empty()) return "; write " + keyword;
  return tokens.starts_line() ? "" : as_cure(cure_of_neighbours(tokens));
}

std::string cure_of_function(std::string_view name) {
  static const std::map<std::string_view, std::string_view> cures{
      {"log", "write ln or log10"},
      {"pow", "write x^y"},
      {"sum", "write SUM[x[i] | i IN [1..n]]"},
      {"asin", "write arcsin"},
      {"acos", "write arccos"},
      {"atan", "write arctan"},
      {"der", no_integration},
      {"diff", no_integration}};
  const auto found = cures.find(name);
  return found == cures.end() ? "" : as_cure(found->second);
}

std::string cure_of_name(std::string_view name) {
  if (name == "pi" || name == "PI") return "; write 1 {PI}";
  if (name == "sum" || name == "true" || name == "false")
    return "; write " + keyword_meant({Kind::Identifier, name, 0});
  return "";
}

std::string cure_of_temperature(std::string_view units) {
  return units == "C" || units == "F" ? fmt::format("; write {{deg{}}}", units) : "";
}

}  // namespace qrcuda::ascend
