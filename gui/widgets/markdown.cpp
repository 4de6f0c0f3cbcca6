#include "gui/widgets/markdown.hpp"

#include <fmt/core.h>
#include <glibmm/markup.h>

#include <regex>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

using Kind = Passage::Kind;

class MarkdownReader {
 public:
  void read(const std::string& line) {
    if (trimmed(line).starts_with("```")) {
      is_fenced_ = !is_fenced_;
      is_open_ = false;
    } else if (is_fenced_) {
      extend(Kind::Code, line);
    } else if (trimmed(line).empty()) {
      is_open_ = false;
    } else {
      read_text(line);
    }
  }

  std::vector<Passage> passages;

 private:
  void read_text(const std::string& line) {
    static const std::regex heading("(#+) (.*)"), item(R"((-|\d+\.) (.*))"),
        picture(R"(!\[.*\]\((.*)\))"), rule(R"([-|: ]+)");
    std::smatch found;
    if (std::regex_match(line, found, heading)) {
      begin(found.length(1) == 1 ? Kind::Title : Kind::Heading, {found.str(2)});
    } else if (std::regex_match(line, found, item)) {
      begin(Kind::Item, {found[1] == "-" ? "•" : found.str(1), found.str(2)});
    } else if (std::regex_match(line, found, picture)) {
      begin(Kind::Picture, {found.str(1)});
    } else if (line.starts_with('|')) {
      if (!std::regex_match(line, rule)) extend(Kind::Table, line);
    } else if (is_in(Kind::Paragraph) || is_in(Kind::Item)) {
      passages.back().lines.back().append(" ").append(trimmed(line));
    } else if (line.starts_with("    ")) {
      extend(Kind::Code, line.substr(4));
    } else {
      begin(Kind::Paragraph, {line});
    }
  }

  bool is_in(Kind kind) const { return is_open_ && passages.back().kind == kind; }
  void begin(Kind kind, std::vector<std::string> lines) {
    passages.push_back({kind, std::move(lines)});
    is_open_ = true;
  }
  void extend(Kind kind, const std::string& line) {
    is_in(kind) ? passages.back().lines.push_back(line) : begin(kind, {line});
  }

  bool is_fenced_ = false, is_open_ = false;
};

std::string escaped(const std::string& text) { return Glib::Markup::escape_text(text); }

}  // namespace

std::vector<Passage> read_markdown(std::string_view text) {
  MarkdownReader reader;
  for (const std::string_view line : split(text, '\n')) reader.read(std::string(line));
  return std::move(reader.passages);
}

std::vector<std::string> table_cells(std::string_view row) {
  std::vector<std::string> cells;
  bool is_escaped = false;
  for (const std::string_view piece : split(trimmed(row).substr(1), '|')) {
    is_escaped ? void(cells.back().back() = '|') : void(cells.emplace_back());
    cells.back() += piece;
    is_escaped = piece.ends_with('\\');
  }
  if (cells.back().empty()) cells.pop_back();
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  return cells;
}

std::string inline_markup(const std::string& text) {
  static const std::regex span(
      R"(`([^`]+)`|\[([^\[\]]+)\]\(([^() ]+)\)|\*\*([^*]+)\*\*|\*([^* ][^*`]*)\*)");
  std::smatch found;
  if (!std::regex_search(text, found, span)) return escaped(text);
  const std::string own =
      found[1].matched ? fmt::format("<tt>{}</tt>", escaped(found[1]))
      : found[2].matched
          ? fmt::format(R"(<a href="{}">{}</a>)", escaped(found[3]), inline_markup(found[2]))
      : found[4].matched ? fmt::format("<b>{}</b>", inline_markup(found[4]))
                         : fmt::format("<i>{}</i>", inline_markup(found[5]));
  return escaped(found.prefix()) + own + inline_markup(found.suffix());
}

std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const char letter : lower_case(std::string(heading))) {
    if (letter == ' ') anchor += '-';
    if (g_ascii_isalnum(letter) || letter == '-' || letter == '_') anchor += letter;
  }
  return anchor;
}

}  // namespace qrcuda::gui
