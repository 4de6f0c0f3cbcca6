#include "sweep/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/text.hpp"

namespace qrcuda::sweep {
namespace {

std::string decoded(const std::string& file, std::string_view content) {
  if (content.starts_with("PK\3\4") || content.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError({file}, "this is a spreadsheet's own format; save it as CSV");
  }
  if (!content.starts_with("\xFF\xFE") && !content.starts_with("\xFE\xFF")) {
    return as_utf8(without_byte_order_mark(content));
  }
  const std::optional<std::string> text = to_utf8(content, "UTF-16");
  if (!text) throw InputError({file}, "this begins as UTF-16, but is not; was it cut off?");
  return *text;
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (size_t k = 0; k < text.size(); ++k) {
    if (text.substr(k, 2) != "\r\n") plain += text[k] == '\r' ? '\n' : text[k];
  }
  return plain;
}

// Spreadsheets write these for a minus and for spaces.
std::string in_ascii(std::string text) {
  for (const auto& [fancy, plain] : {std::pair{"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}}) {
    for (size_t at = text.find(fancy); at != std::string::npos; at = text.find(fancy, at)) {
      text.replace(at, std::string_view(fancy).size(), plain);
    }
  }
  return text;
}

}  // namespace

CsvReader::CsvReader(std::string file, std::string_view content)
    : file_(std::move(file)),
      text_(in_ascii(with_plain_line_ends(decoded(file_, content)))),
      separator_(find_separator()) {}

// By the first line with anything on it, where a name's subscripts may have commas of their own.
char CsvReader::find_separator() {
  if (text_.starts_with("sep=") && text_.size() > 5 && text_[5] == '\n') {
    next_ = 5;
    return text_[4];
  }
  std::string found;
  bool is_quoted = false;
  int depth = 0;
  for (size_t k = text_.find_first_not_of(" \n"); k < text_.size() && text_[k] != '\n'; ++k) {
    if (text_[k] == '"') is_quoted = !is_quoted;
    depth += int(text_[k] == '[') - int(text_[k] == ']');
    if (!is_quoted && depth == 0) found += text_[k];
  }
  for (const char separator : {';', '\t', ','}) {
    if (found.find(separator) != std::string::npos) return separator;
  }
  return ';';  // One column, so a comma can only be part of a number.
}

std::vector<CsvReader::Cell> CsvReader::next_row() {
  std::vector<Cell> cells;
  while (cells.empty() && next_ < text_.size()) {
    for (cells.push_back(read_cell()); !at_line_end(); cells.push_back(read_cell())) ++next_;
    line_start_ = next_ = std::min(next_ + 1, text_.size());
    ++line_;
    while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
  }
  return cells;
}

CsvReader::Cell CsvReader::read_cell() {
  while (!at_line_end() && text_[next_] == ' ') ++next_;
  Cell cell{"", line_, static_cast<int>(next_ - line_start_) + 1};
  if (!at_line_end() && text_[next_] == '"') cell.text = read_quoted(cell);
  for (int depth = 0; !at_line_end() && (text_[next_] != separator_ || depth > 0); ++next_) {
    depth += int(text_[next_] == '[') - int(text_[next_] == ']');
    cell.text += text_[next_];
  }
  cell.text = std::string(trimmed(cell.text));
  return cell;
}

std::string CsvReader::read_quoted(const Cell& cell) {
  std::string text;
  for (++next_; next_ < text_.size(); text += text_[next_++]) {
    if (text_[next_] == '"' && text_[++next_] != '"') return text;
    if (text_[next_] != '\n') continue;
    ++line_;
    line_start_ = next_ + 1;
  }
  fail(cell, "this quotation mark is never closed");
}

double CsvReader::number_in(const Cell& cell) {
  if (cell.text.empty()) fail(cell, "this cell is empty");
  const bool is_percentage = cell.text.ends_with('%');
  std::string text(trimmed(cell.text.substr(0, cell.text.size() - (is_percentage ? 1 : 0))));
  const size_t mark = text.find_first_of(".,");
  const bool has_mark = mark != std::string::npos;
  const char own_mark = has_mark ? std::exchange(text[mark], '.') : '\0';
  const std::optional<double> number = parse_number(text);
  if (!number || !std::isfinite(*number)) {
    const bool is_grouped = text.find_first_of(".,", mark + 1) != std::string::npos;
    fail(cell, fmt::format("expected a number{}, found {:?}",
                           is_grouped ? " without separators of thousands" : "", cell.text));
  }
  if (has_mark) {
    const bool ends_in_three_digits =
        text.size() - mark == 4 && text.find_first_of("eE") == std::string::npos;
    note_mark(cell, own_mark,
              ends_in_three_digits && std::fabs(*number) >= 1 && std::fabs(*number) < 1000);
  }
  return is_percentage ? *number / 100 : *number;
}

void CsvReader::note_mark(const Cell& cell, char mark, bool may_be_grouped) {
  // A spreadsheet that separates cells by commas quotes a number only to group its thousands.
  if (may_be_grouped && mark == ',' && separator_ == ',') {
    fail(cell,
         fmt::format("expected a number without separators of thousands, found {:?}", cell.text));
  }
  if (std::exchange(decimal_mark_, mark) == (mark == '.' ? ',' : '.')) {
    fail(cell,
         "some numbers have a point and some a comma; write them without separators of thousands");
  }
  if (!may_be_grouped || separator_ == ',') is_mark_certain_ = true;
  if (!doubtful_) doubtful_ = cell;
}

void CsvReader::fail(const Cell& cell, const std::string& message) const {
  throw InputError({file_, cell.line, cell.column}, message);
}

}  // namespace qrcuda::sweep
