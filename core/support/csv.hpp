#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/support/error.hpp"

namespace qrcuda {

// Reads a table as spreadsheets save it: in UTF-8, UTF-16 or Latin-1, with any line ends, and with
// commas, semicolons or tabs. Throws InputError.
class CsvReader {
 public:
  struct Cell {
    std::string text;  // Trimmed.
    int line, column;
  };

  CsvReader(std::string file, std::string_view content);

  // The next row that is not empty, without the empty cells at its end; no cells after the last.
  std::vector<Cell> next_row();
  // The same, but with whichever separator this line has, which then holds for those below. It
  // passes over the mark of a comment, and gives no cells for a comment that is no row.
  std::vector<Cell> next_heading();
  // The quick way through most of a long table: it takes the next line only if that is so many bare
  // numbers, once others have shown that their mark is a point.
  bool next_plain_numbers(std::span<double> numbers);
  // Both first pass over empty lines.
  bool at_end();
  bool at_comment();

  struct Place {
    size_t next;
    int line;
    char separator;
  };
  // Between rows.
  Place place() const { return {next_, line_, separator_}; }
  void go_to(Place place);
  void pass_line();

  // With a decimal point or comma.
  double number_in(const Cell& cell);
  // A number so far whose mark may separate thousands, unless another has shown that it does not.
  std::optional<Cell> doubtful_number() const {
    return is_mark_certain_ ? std::nullopt : doubtful_;
  }
  [[noreturn]] void fail(const Cell& cell, const std::string& message) const;

 private:
  char find_separator() const;
  Cell read_cell();
  std::string read_quoted(const Cell& cell);
  bool holds_rows(std::string quoted, size_t first_line) const;
  void note_mark(const Cell& cell, char mark, bool may_be_grouped);
  bool at_line_end() const { return next_ == text_.size() || text_[next_] == '\n'; }

  std::string file_, text_;
  size_t next_ = 0, line_start_ = 0;
  int line_ = 1;
  char separator_ = ';';
  bool is_separator_stated_ = false;
  char decimal_mark_ = '\0';  // Once a number has shown it.
  bool is_mark_certain_ = false;
  std::optional<Cell> doubtful_;
};

// With a decimal point or comma, and perhaps a percent sign.
bool is_number(std::string_view text);

// "T [K]", "T {K}" or "T (K)" as a name and units; the units are empty if it does not end so.
std::pair<std::string_view, std::string_view> split_units(std::string_view header);
// "K" for "[K]", as a row of units may have it.
std::string_view unbracketed(std::string_view units);
// Such as a dash.
bool means_no_units(std::string_view units);

}  // namespace qrcuda
