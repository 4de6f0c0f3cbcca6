#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/support/csv.hpp"
#include "core/support/text.hpp"
#include "readers/ascend/equations/samples.hpp"

namespace qrcuda::ascend {
namespace {

using Cell = CsvReader::Cell;
using Cells = std::vector<Cell>;

std::string title_of(const Cell& heading) { return std::string(split_units(heading.text).first); }

bool has_number(const Cells& row) { return std::ranges::any_of(row, is_number, &Cell::text); }

// A spreadsheet's table may begin in any column, and a data frame's index has no heading.
size_t first_filled(const Cells& row) {
  return std::ranges::find_if(row, [](const Cell& cell) { return !cell.text.empty(); }) -
         row.begin();
}

// Data sheets write m3/h or m³/h.
std::string with_carets(std::string_view units) {
  std::string text(units);
  for (const auto& [plain, power] : {std::pair{"²", "^2"},
                                     {"³", "^3"},
                                     {"m2", "m^2"},
                                     {"m3", "m^3"},
                                     {"ft2", "ft^2"},
                                     {"ft3", "ft^3"}}) {
    for (size_t at = text.find(plain); at != std::string::npos; at = text.find(plain, at))
      text.replace(at, std::string_view(plain).size(), power);
  }
  return text;
}

class SampleReader {
 public:
  SampleReader(Library& library, const std::filesystem::path& file, size_t inputs)
      : library_(library),
        file_(file),
        reader_(file.string(), library.read(file)),
        inputs_(inputs) {}

  Samples read(const std::string& result) && {
    find_header(result);
    choose_columns(result);
    read_units();
    while (!reader_.at_end()) reader_.at_comment() ? reader_.pass_line() : add(reader_.next_row());
    if (const std::optional<Cell> cell = reader_.doubtful_number()) {
      library_.warn(SourcePosition{file_.string(), cell->line, cell->column},
                    cell->text +
                        " is read as a number below 1000. If its mark separates "
                        "thousands, remove it.");
    }
    Samples samples{file_.filename().string(), {}, columns_.back().axis.dimension, grid()};
    for (size_t k = 0; k < inputs_; ++k) samples.inputs.push_back(columns_[k].axis);
    return samples;
  }

 private:
  struct Column {
    size_t place;
    Samples::Axis axis;
  };
  struct Sample {
    double value;
    int line;
  };

  // The exact name wins over one in other letter case.
  static size_t place_of(const std::string& name, const Cells& row) {
    auto found = std::ranges::find_if(
        row, [&](const Cell& cell) { return cell.text == name || title_of(cell) == name; });
    if (found == row.end()) {
      found = std::ranges::find(row, lower_case(name),
                                [](const Cell& cell) { return lower_case(title_of(cell)); });
    }
    return found - row.begin();
  }

  // It is the first line of several cells that names the result. NumPy writes it as a comment.
  void find_header(const std::string& result) {
    constexpr int most_lines = 200;
    for (int count = 0; count < most_lines && !reader_.at_end(); ++count) {
      const bool is_comment = reader_.at_comment();
      Cells row = reader_.next_heading();
      if (row.size() - first_filled(row) < 2) continue;
      const bool names_result = place_of(result, row) < row.size();
      if (names_result && !(is_comment && is_header_next(result))) return void(header_ = row);
      if (has_number(row) || is_comment) continue;
      if (row.size() > header_.size()) header_ = std::move(row);
    }
    std::vector<std::string> names;
    for (const Cell& cell : header_) names.push_back(title_of(cell));
    if (names.empty())
      reader_.fail({"", 1, 1}, "expected a line that names the columns, among them " + result);
    const std::string hint = suggestion(result, names);
    reader_.fail(
        header_[0],
        fmt::format("there is no column {}{}", result,
                    hint.empty() ? fmt::format(", only {}", fmt::join(names, ", ")) : hint));
  }

  bool is_header_next(const std::string& result) {
    const CsvReader::Place start = reader_.place();
    while (reader_.at_comment()) reader_.pass_line();
    const Cells row = reader_.next_heading();
    reader_.go_to(start);
    return place_of(result, row) < row.size();
  }

  void choose_columns(const std::string& result) {
    const size_t first = first_filled(header_), place = place_of(result, header_);
    if (place < first + inputs_) {
      reader_.fail(header_[place],
                   fmt::format("{} cannot be the result, as the first {} the {}", result,
                               inputs_ == 1 ? "column is" : "two columns are",
                               inputs_ == 1 ? "input" : "inputs"));
    }
    for (const Cell& other : std::span(header_).subspan(place + 1)) {
      if (header_[place].text == result ? other.text != result : title_of(other) != result)
        continue;
      reader_.fail(other, fmt::format("two columns are called {}", result));
    }
    for (size_t k = 0; k < inputs_; ++k) columns_.push_back({first + k});
    columns_.push_back({place});
  }

  static Cell cell_in(const Cells& row, size_t place) {
    if (place < row.size()) return row[place];
    return {"", row.back().line, row.back().column + static_cast<int>(row.back().text.size())};
  }

  // They are in the headings, or in a row of their own below those.
  void read_units() {
    while (reader_.at_comment()) reader_.pass_line();
    const CsvReader::Place start = reader_.place();
    const Cells row = reader_.next_row();
    const auto is_word = [&](const Column& column) {
      const std::string text = cell_in(row, column.place).text;
      return !is_number(text) && !text.empty();
    };
    const auto is_datum = [&](const Column& column) {
      const std::string text = cell_in(row, column.place).text;
      return is_number(text) && text != "1";
    };
    const auto has_units = [&](const Column& column) {
      return !split_units(header_[column.place].text).second.empty();
    };
    const bool is_units = !row.empty() && std::ranges::any_of(columns_, is_word) &&
                          std::ranges::none_of(columns_, is_datum) &&
                          std::ranges::none_of(columns_, has_units);
    if (!is_units) reader_.go_to(start);
    for (Column& column : columns_) {
      const Cell& heading = header_[column.place];
      const Cell cell = is_units ? cell_in(row, column.place) : heading;
      column.axis =
          axis_of(title_of(heading),
                  is_units ? unbracketed(cell.text) : split_units(cell.text).second, cell);
    }
  }

  Samples::Axis axis_of(const std::string& name, std::string_view units, const Cell& cell) {
    if (units == "%") return {name, {"%", 0.01}};
    if (means_no_units(units)) return {name};
    if (std::isdigit(static_cast<unsigned char>(units[0])) != 0 &&
        units.find_first_of("*/") > units.find(' '))
      reader_.fail(cell, fmt::format("expected a number or units alone, found {:?}", units));
    const SourceFile text{"", with_carets(units)};
    try {
      const Units::Unit unit =
          library_.pool.units[library_.pool.units.parse_any(text.text, {&text})];
      if (unit.scale != nullptr && speaks_of_difference(name))
        reader_.fail(cell, refusal_of_difference(name, *unit.scale));
      return {name,
              {std::string(units), unit.factor, unit.scale != nullptr ? unit.scale->offset : 0},
              unit.dimension};
    } catch (const Error& error) {
      reader_.fail(cell, error.reason());
    }
  }

  double number_in(const Cells& row, const Column& column) {
    const Cell cell = cell_in(row, column.place);
    const double number = reader_.number_in(cell);
    const bool is_converted = cell.text.ends_with('%') && column.axis.unit.text == "%";
    const double value = is_converted ? number : column.axis.unit.to_si(number);
    if (!std::isfinite(value)) reader_.fail(cell, "this number is too large");
    return value;
  }

  void add(const Cells& row) {
    if (row.empty()) return;
    if (row.size() > header_.size()) {
      reader_.fail(row[header_.size()],
                   "this cell has no heading; if a comma is a decimal mark, separate cells by ;");
    }
    const double first = number_in(row, columns_[0]);
    const std::pair point(first, inputs_ == 2 ? number_in(row, columns_[1]) : 0);
    const Sample sample{number_in(row, columns_.back()), row[0].line};
    const Sample known = samples_.try_emplace(point, sample).first->second;
    if (known.value == sample.value) return;
    reader_.fail(row[columns_[0].place], fmt::format("line {} gives another {} for {}", known.line,
                                                     columns_.back().axis.name, spell(point)));
  }

  std::string spell(std::pair<double, double> point) const {
    const auto part = [&](size_t k, double value) {
      return fmt::format("{} = {}", columns_[k].axis.name, columns_[k].axis.unit.spell(value, 12));
    };
    return part(0, point.first) + (inputs_ == 2 ? " and " + part(1, point.second) : "");
  }

  Table grid() const {
    std::array<std::set<double>, 2> knots;
    for (const auto& [point, sample] : samples_) {
      knots[0].insert(point.first);
      knots[1].insert(point.second);
    }
    for (size_t k = 0; k < inputs_; ++k) {
      if (knots[k].size() >= 2) continue;
      reader_.fail(header_[columns_[k].place],
                   "a table needs at least two different values of " + columns_[k].axis.name);
    }
    Table table{{knots[0].begin(), knots[0].end()}, {knots[1].begin(), knots[1].end()}};
    for (const double x : table.first_knots) {
      for (const double y : table.second_knots) {
        const auto found = samples_.find({x, y});
        if (found == samples_.end()) {
          reader_.fail(header_[columns_[0].place],
                       fmt::format("no row has {}, and a table with two inputs needs every pair",
                                   spell({x, y})));
        }
        table.values.push_back(found->second.value);
      }
    }
    return table;
  }

  Library& library_;
  std::filesystem::path file_;
  CsvReader reader_;
  size_t inputs_;
  Cells header_;
  std::vector<Column> columns_;  // The inputs, and then the result.
  std::map<std::pair<double, double>, Sample> samples_;
};

}  // namespace

Samples samples_in_file(Library& library, const std::filesystem::path& file,
                        const std::string& column, size_t inputs) {
  return SampleReader(library, file, inputs).read(column);
}

}  // namespace qrcuda::ascend
