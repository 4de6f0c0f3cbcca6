#include "core/support/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/support/text.hpp"

namespace qrcuda {
namespace {

std::string text_in(const std::string& file, std::string_view content) {
  if (content.starts_with("PK\3\4") || content.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError({file}, "this is a spreadsheet's own format; save it as CSV");
  }
  return decoded(file, content);
}

std::string with_plain_line_ends(std::string text) {
  size_t size = std::min(text.find('\r'), text.size());
  for (size_t k = size; k < text.size(); ++k) {
    if (text[k] != '\r' || text[k + 1] != '\n') text[size++] = text[k] == '\r' ? '\n' : text[k];
  }
  text.resize(size);
  return text;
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

bool is_number(std::string_view text) {
  std::string plain(trimmed(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))));
  std::ranges::replace(plain, ',', '.');
  return std::isfinite(parse_number(plain).value_or(HUGE_VAL));
}

std::pair<std::string_view, std::string_view> split_units(std::string_view header) {
  const size_t kind =
      header.empty() ? std::string_view::npos : std::string_view("]})").find(header.back());
  if (kind == std::string_view::npos) return {header, {}};
  int depth = 0;
  for (size_t k = header.size(); k-- > 0;) {
    depth += int(header[k] == header.back()) - int(header[k] == "[{("[kind]);
    if (depth == 0)
      return {trimmed(header.substr(0, k)), trimmed(header.substr(k + 1, header.size() - k - 2))};
  }
  return {header, {}};
}

std::string_view unbracketed(std::string_view units) {
  const auto [before, inside] = split_units(units);
  return before.empty() ? inside : units;
}

bool means_no_units(std::string_view units) {
  return units.empty() || units == "-" || units == "–" || units == "1" || units == "variable";
}

CsvReader::CsvReader(std::string file, std::string_view content)
    : file_(std::move(file)), text_(in_ascii(with_plain_line_ends(text_in(file_, content)))) {
  is_separator_stated_ = text_.starts_with("sep=") && text_.size() > 5 && text_[5] == '\n';
  if (is_separator_stated_) go_to({6, 2, text_[4]});
}

void CsvReader::go_to(Place place) {
  line_start_ = next_ = place.next;
  line_ = place.line;
  separator_ = place.separator;
}

void CsvReader::pass_line() {
  go_to({std::min(text_.find('\n', next_), text_.size() - 1) + 1, line_ + 1, separator_});
}

bool CsvReader::at_end() {
  while (next_ < text_.size()) {
    const size_t first = text_.find_first_not_of(" \t,;", next_);
    if (first != std::string::npos && text_[first] != '\n') return false;
    pass_line();
  }
  return true;
}

bool CsvReader::at_comment() {
  return !at_end() && text_[std::min(text_.find_first_not_of(" \"", next_), text_.size())] == '#';
}

std::vector<CsvReader::Cell> CsvReader::next_heading() {
  const bool is_comment = at_comment();
  if (!is_separator_stated_) separator_ = find_separator();
  const Place start = place();
  try {
    std::vector<Cell> cells = next_row();
    if (is_comment && !cells.empty() && cells[0].text.starts_with('#'))
      cells[0].text = std::string(trimmed(cells[0].text.substr(1)));
    if (!is_comment || line_ == start.line + 1) return cells;
  } catch (const InputError&) {
    if (!is_comment) throw;
  }
  go_to(start);
  pass_line();
  return {};
}

// By the next line, where a name's subscripts may have commas of their own.
char CsvReader::find_separator() const {
  std::string found;
  bool is_quoted = false;
  int depth = 0;
  for (size_t k = next_; k < text_.size() && text_[k] != '\n'; ++k) {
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
    pass_line();
    while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
  }
  return cells;
}

bool CsvReader::next_plain_numbers(std::span<double> numbers) {
  if (!is_mark_certain_ || decimal_mark_ != '.') return false;
  const char *next = text_.data() + next_, *const end = text_.data() + text_.size();
  for (double& number : numbers) {
    const auto [after, error] = std::from_chars(next, end, number);
    if (error != std::errc{} || *after != (&number == &numbers.back() ? '\n' : separator_))
      return false;
    if (!std::isfinite(number)) return false;
    next = after + 1;
  }
  go_to({size_t(next - text_.data()), line_ + 1, separator_});
  return true;
}

CsvReader::Cell CsvReader::read_cell() {
  while (!at_line_end() && text_[next_] == ' ') ++next_;
  Cell cell{"", line_, static_cast<int>(next_ - line_start_) + 1};
  if (!at_line_end() && text_[next_] == '"') cell.text = read_quoted(cell);
  const size_t first = next_;
  for (int depth = 0; !at_line_end() && (text_[next_] != separator_ || depth > 0); ++next_)
    depth += int(text_[next_] == '[') - int(text_[next_] == ']');
  const std::string_view rest = std::string_view(text_).substr(first, next_ - first);
  cell.text = std::string(cell.text.empty() ? trimmed(rest) : trimmed(cell.text.append(rest)));
  return cell;
}

std::string CsvReader::read_quoted(const Cell& cell) {
  std::string text;
  const size_t first_line = line_start_;
  for (++next_; next_ < text_.size(); text += text_[next_++]) {
    if (text_[next_] == '"' && text_[++next_] != '"') {
      if (line_ == cell.line || !holds_rows(text, first_line)) return text;
      fail(cell, fmt::format("this quotation mark would join the rows down to line {} into one "
                             "cell; if it means \"ditto\", write the value out",
                             line_));
    }
    if (text_[next_] != '\n') continue;
    ++line_;
    line_start_ = next_ + 1;
  }
  fail(cell, "this quotation mark is never closed");
}

// A remark may have several lines too. But rows have separators and numbers, and either they are
// equally long or one of the quotation marks is a cell by itself.
bool CsvReader::holds_rows(std::string quoted, size_t first_line) const {
  const auto separators_in = [&](size_t start) {
    const std::string_view rest = std::string_view(text_).substr(start);
    return std::ranges::count(rest.substr(0, rest.find('\n')), separator_);
  };
  if (quoted.find(separator_) == std::string::npos) return false;
  std::ranges::replace(quoted, '\n', separator_);
  const std::vector<std::string_view> cells = split(quoted, separator_);
  const auto is_numeric = [](std::string_view cell) {
    cell = trimmed(cell);
    return is_number(cell.substr(0, cell.find_first_of(" {")));
  };
  return std::ranges::any_of(cells, is_numeric) &&
         (trimmed(cells.front()).empty() || trimmed(cells.back()).empty() ||
          separators_in(first_line) == separators_in(line_start_));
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

}  // namespace qrcuda
