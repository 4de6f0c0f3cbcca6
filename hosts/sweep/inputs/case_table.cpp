#include "hosts/sweep/inputs/case_table.hpp"

#include <fmt/format.h>

#include <regex>

#include "core/support/text.hpp"
#include "hosts/sweep/inputs/headings.hpp"
#include "hosts/sweep/results.hpp"

namespace qrcuda::sweep {
namespace {

// Such a column may hold numbers, and still be no misspelt variable.
bool is_usual_label(const std::string& title) {
  static const std::regex words(
      "(case|run|scenario|trial|test|sample|point|batch|experiment|row|id|index|no|nr|number|name|"
      "label|tag|date|remarks?|comments?|notes?|description)([ _]?(id|no|nr|number|name|#))?\\.?|#",
      std::regex::icase);
  return title.size() < 40 && std::regex_match(title, words);
}

// "2", "2 bar" or "1.000,5", but not "2nd run" or a date.
bool is_measure(const std::string& text) {
  static const std::regex grouped(R"(-?\d{1,3}([., ]\d{3})+([.,]\d+)?)");
  const auto [number, units] = Quantity(text);
  const bool has_one_word = text.size() > number.size() && units.find(' ') == std::string::npos &&
                            (text[number.size()] == ' ' || text[number.size()] == '{');
  return is_number(text) || (is_number(number) && has_one_word) ||
         (text.size() < 40 && std::regex_match(text, grouped));
}

// What a spreadsheet shows for a formula that fails, in any of its languages.
bool is_formula_error(const std::string& text) {
  static const std::regex marks(
      "#[^ a-z]+[!?]|#[^ a-z0-9/]{1,2}/[^ a-z0-9]{1,2}|#(NV|YOK|SAKNAS|PUUTTUU|BRAK)");
  return text.size() < 40 && std::regex_match(text, marks);
}

// As a spreadsheet, R, pandas or a pen has it.
bool is_missing(const std::string& text) {
  static const std::regex marks(R"(|n\.?/?[ad]\.?|nan|null|none|missing|#n/a|[-.?]|--|–)",
                                std::regex::icase);
  return text.size() < 8 && !is_number(text) && std::regex_match(text, marks);
}

class TableReader {
 public:
  TableReader(Model& model, const std::string& file, std::string_view content,
              bool has_measurements)
      : model_(model),
        file_(file),
        reader_(file, content),
        titles_(model),
        has_measurements_(has_measurements) {}

  CaseTable read() && {
    const Headings headings = read_headings(reader_, titles_);
    has_leading_label_ = titles_.read(headings.titles[0].text).variable < 0;
    width_ = headings.titles.size();
    Cells row = next_row();
    if (row.empty()) throw InputError({file_}, "there are no cases below the header");
    add_columns(headings, row);
    for (; !row.empty(); row = next_row()) {
      add_row(row);
      add_plain_rows();
    }
    for (const Column& column : columns_) check_label(column);
    if (has_measurements_ && table_.measured.empty())
      reader_.fail(columns_[0].heading, "no column names a free variable, so nothing is measured");
    add_notes(headings);
    return std::move(table_);
  }

 private:
  struct Column {
    enum class Role { Input, Label, Result, Measurement, Deviation, Weight };

    CsvReader::Cell heading;
    Titles::Title title;
    Role role = Role::Label;
    Unit unit;
    size_t measured = 0;                          // Which of those it is about.
    bool has_numbers = false, has_words = false;  // Of an input, words are units.
  };

  Cells next_row() {
    while (reader_.at_comment() && !at_marked_case()) reader_.pass_line();
    return reader_.next_row();
  }

  // "#N/A" is a case, and so is "#1,350" where the first column holds labels. "# 1,350" is one that
  // is left out.
  bool at_marked_case() {
    const CsvReader::Place start = reader_.place();
    const bool is_row = !reader_.next_heading().empty();
    reader_.go_to(start);
    const Cells row = is_row ? reader_.next_row() : Cells{};
    reader_.go_to(start);
    if (row.empty() || row[0].text.starts_with("# ")) return false;
    if (is_formula_error(row[0].text)) return true;
    const std::string_view rest = std::string_view(row[0].text).substr(row[0].text.empty() ? 0 : 1);
    const bool is_remark = starts_with_number(rest) || rest.find(' ') != std::string_view::npos;
    return row.size() > 1 && (has_leading_label_ || !is_remark) &&
           std::ranges::any_of(row, starts_with_number, &CsvReader::Cell::text);
  }

  void add_columns(const Headings& headings, const Cells& first_row) {
    bool is_past_status = false;
    for (size_t k = 0; k < width_; ++k) {
      Column column{headings.titles[k], titles_.read(headings.titles[k].text)};
      const std::string first = k < first_row.size() ? first_row[k].text : "";
      const bool is_named = column.title.fault.empty();
      const bool is_status = column.heading.text == "status" && status_named(first);
      is_past_status = is_past_status || (is_status && !table_.inputs.empty());
      const CsvReader::Cell below =
          k < headings.units.size() ? headings.units[k] : CsvReader::Cell{};
      if (has_measurements_ && is_about_measurements(column)) {
        set_unit(column, below);
      } else if (is_past_status && (is_status || is_named || column.heading.text == "folds" ||
                                    column.heading.text.starts_with("d("))) {
        column.role = Column::Role::Result;
      } else if (is_named || (column.title.variable >= 0 && starts_with_number(first))) {
        column.role = Column::Role::Input;
        const auto add = has_measurements_ ? add_input : add_input_or_constant;
        at(column.heading, [&] { add(model_, column.title.name, table_.inputs); });
        set_unit(column, below);
      } else {
        table_.label_names.push_back(column.heading.text);
      }
      columns_.push_back(std::move(column));
    }
    if (has_measurements_) return pair_deviations();
    if (table_.inputs.empty()) reader_.fail(columns_[0].heading, columns_[0].title.fault);
  }

  // If so, it gives the column its role.
  bool is_about_measurements(Column& column) {
    const std::string& text = column.heading.text;
    const bool is_named = column.title.fault.empty() && column.title.variable >= 0;
    const size_t end = text.find(')');
    if (is_named && !model_.is_fixed(column.title.variable)) {
      column.role = Column::Role::Measurement;
      column.measured = table_.measured.size();
      table_.measured.push_back(one_variable(model_, column.title.name));
    } else if (!is_named && text.starts_with("sd(") && end != std::string::npos) {
      column.role = Column::Role::Deviation;
      column.title = titles_.read(text.substr(3, end - 3) + text.substr(end + 1));
      if (!column.title.fault.empty()) reader_.fail(column.heading, column.title.fault);
    } else if (!is_named && lower_case(text) == "weight") {
      column.role = Column::Role::Weight;
    }
    return column.role != Column::Role::Label;
  }

  // A deviation without units of its own has its measurement's.
  void pair_deviations() {
    for (Column& column : columns_) {
      if (column.role != Column::Role::Deviation) continue;
      const auto own = std::ranges::find_if(columns_, [&](const Column& other) {
        return other.role == Column::Role::Measurement &&
               other.title.variable == column.title.variable;
      });
      if (own == columns_.end())
        reader_.fail(column.heading, column.title.name + " is not measured");
      column.measured = own->measured;
      if (column.unit.text.empty()) column.unit = own->unit;
    }
  }

  void set_unit(Column& column, const CsvReader::Cell& below) {
    if (column.role == Column::Role::Weight) return;
    at(column.heading, [&] { column.unit = titles_.unit_of(column.title, column.title.units); });
    if (below.text.empty()) return;
    at(below, [&] {
      const Unit unit = titles_.unit_of(column.title, below.text);
      if (!column.title.units.empty() && unit.to_si(1) != column.unit.to_si(1))
        throw InputError(fmt::format("the header says {}", column.title.units));
      column.unit = unit;
    });
  }

  void at(const CsvReader::Cell& cell, FunctionRef<void()> action) const {
    try {
      action();
    } catch (const InputError& error) {
      reader_.fail(cell, error.what());
    }
  }

  void add_row(Cells& row) {
    const auto is_input = [](const Column& column) { return column.role == Column::Role::Input; };
    if (row.size() > width_ ||
        std::ranges::any_of(std::span(columns_).subspan(row.size()), is_input)) {
      reader_.fail(
          row[std::min(width_, row.size() - 1)],
          fmt::format("this row has {}, and the header {}{}", counted(row.size(), "value"), width_,
                      row.size() > width_ ? "; with decimal commas, separate by semicolons" : ""));
    }
    row.resize(width_);
    for (size_t k = 0; k < width_; ++k) {
      Column& column = columns_[k];
      if (is_input(column)) table_.numbers.push_back(value_in(row[k], column));
      if (column.role != Column::Role::Label) continue;
      const std::string& text = row[k].text;
      if (!text.empty()) (is_measure(text) ? column.has_numbers : column.has_words) = true;
      table_.labels.push_back(std::move(row[k].text));
    }
    if (has_measurements_) add_measurements(row);
  }

  void add_measurements(const Cells& row) {
    const size_t first = table_.measurements.size();
    for (size_t k = 0; k < width_; ++k) {
      if (columns_[k].role != Column::Role::Measurement) continue;
      table_.measurements.push_back(is_missing(row[k].text) ? not_a_number
                                                            : value_in(row[k], columns_[k]));
    }
    table_.weights.resize(table_.measurements.size(), 1);
    for (size_t k = 0; k < width_; ++k) {
      Column& column = columns_[k];
      CsvReader::Cell cell = row[k];
      if (cell.line == 0) cell = {"", row[0].line, row[0].column};  // The row ends before it.
      if (column.role == Column::Role::Weight) {
        const double weight = reader_.number_in(cell);
        if (weight < 0) reader_.fail(cell, "a weight cannot be negative");
        for (double& own : std::span(table_.weights).subspan(first)) own *= weight;
      } else if (const size_t place = first + column.measured;
                 column.role == Column::Role::Deviation &&
                 !std::isnan(table_.measurements[place])) {
        const double deviation = value_in(cell, column);
        at(cell, [&] { table_.weigh(place, deviation); });
      }
    }
  }

  // It leaves whatever could be a mistake to add_row().
  void add_plain_rows() {
    const auto is_plain = [](const Column& column) {
      return column.role == Column::Role::Input && column.has_numbers;
    };
    if (!std::ranges::all_of(columns_, is_plain)) return;
    std::vector<double> row(width_);
    for (auto start = reader_.place(); reader_.next_plain_numbers(row); start = reader_.place()) {
      for (size_t k = 0; k < width_; ++k) {
        row[k] = columns_[k].unit.to_si(row[k]);
        if (!std::isfinite(row[k])) return reader_.go_to(start);
      }
      table_.numbers.insert(table_.numbers.end(), row.begin(), row.end());
    }
  }

  double value_in(CsvReader::Cell cell, Column& column) {
    const auto [digits, units] = Quantity(cell.text);
    const bool has_units = !units.empty() && units != "%" && is_number(digits) &&  //
                           std::isdigit(static_cast<unsigned char>(units[0])) == 0;
    Unit unit = column.unit;
    if (has_units) {
      at(cell, [&, own = units] { unit = titles_.unit_of(column.title, own); });
      cell.text.resize(digits.size());
    } else if (unit.text == "%" && cell.text.ends_with('%')) {
      cell.text.pop_back();
    }
    (has_units ? column.has_words : column.has_numbers) = true;
    if (column.has_words && column.has_numbers && column.unit.text.empty())
      reader_.fail(cell, "give units for all the numbers of this column or, for SI, for none");
    if (column.role == Column::Role::Deviation) unit.offset = 0;
    const double value = unit.to_si(reader_.number_in(cell));
    if (!std::isfinite(value)) reader_.fail(cell, "this number is too large");
    return value;
  }

  // Numbers under a name that the model lacks are a slip, and must not pass for labels.
  void check_label(const Column& column) {
    const std::string& text = column.heading.text;
    const bool is_usual = is_usual_label(text) || (text.empty() && &column == columns_.data());
    if (column.role != Column::Role::Label || is_usual) return;
    const bool is_near_miss = column.title.variable >= 0 || !column.title.units.empty() ||
                              column.title.fault.find("did you mean") != std::string::npos;
    if (column.has_numbers && (!column.has_words || is_near_miss)) {
      reader_.fail(column.heading, column.title.fault +
                                       (is_near_miss ? "" : " (call a column of labels \"case\")"));
    }
    if (text.empty()) return;
    table_.notes.push_back(fmt::format(
        "The column {:?} of {} names no variable, so it is only a label.", text, file_));
  }

  void add_notes(const Headings& headings) {
    if (const std::optional<CsvReader::Cell> cell = reader_.doubtful_number()) {
      table_.notes.push_back(fmt::format(
          "{}: {} is read as a number below 1000. If its mark separates thousands, remove it.",
          to_string(SourcePosition{file_, cell->line, cell->column}), cell->text));
    }
    if (!headings.lines_left_out.empty()) {
      table_.notes.push_back(
          fmt::format("{}: the header is line {}, and what is above it is left out.", file_,
                      headings.titles[0].line));
    }
    if (std::ranges::count(columns_, Column::Role::Result, &Column::role) > 0) {
      table_.notes.push_back(
          fmt::format("{}: the status and the results after it are left out.", file_));
    }
  }

  Model& model_;
  std::string file_;
  CsvReader reader_;
  Titles titles_;
  bool has_measurements_;
  size_t width_ = 0;
  bool has_leading_label_ = false;
  std::vector<Column> columns_;
  CaseTable table_;
};

}  // namespace

void CaseTable::weigh(size_t measurement, double deviation) {
  has_deviations = true;
  if (std::isnan(measurements[measurement])) return;
  weights[measurement] /= deviation * deviation;
  if (!(deviation > 0) || !std::isfinite(weights[measurement]))
    throw InputError("a standard deviation must be above 0");
}

NamedValue one_variable(Model& model, std::string_view name) {
  const std::vector<NamedValue> found = model.values(name);
  if (found.size() == 1 && found[0].variable >= 0) return found[0];
  throw InputError(fmt::format("{} is not one real variable", name));
}

void read_phrase(std::string_view phrase, std::string_view form,
                 FunctionRef<void(std::string_view, std::string_view)> read) {
  const size_t sign = phrase.rfind('=');
  if (sign == std::string_view::npos)
    throw InputError(fmt::format("expected {}, not {:?}", form, phrase));
  try {
    read(trimmed(phrase.substr(0, sign)), phrase.substr(sign + 1));
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {:?}: {}", phrase, error.what()));
  }
}

void add_input(Model& model, std::string_view name, std::vector<NamedValue>& inputs) {
  const NamedValue found = one_variable(model, name);
  if (!model.is_fixed(found.variable)) {
    throw InputError(fmt::format("{} is not fixed, so it cannot be varied", name));
  }
  if (std::ranges::count(inputs, found.variable, &NamedValue::variable) > 0) {
    throw InputError(fmt::format("{} is varied twice", name));
  }
  inputs.push_back(found);
}

void add_input_or_constant(Model& model, std::string_view name, std::vector<NamedValue>& inputs) {
  if (!model.is_structural(name)) return add_input(model, name, inputs);
  const std::vector<NamedValue> found = model.values(name);
  if (found.size() != 1) throw InputError(fmt::format("{} is not one constant", name));
  if (std::ranges::count(inputs, found[0].name, &NamedValue::name) > 0)
    throw InputError(fmt::format("{} is varied twice", name));
  inputs.push_back(found[0]);
}

CaseTable read_case_table(Model& model, const std::string& file, std::string_view content) {
  return TableReader(model, file, content, false).read();
}

CaseTable read_experiments(Model& model, const std::string& file, std::string_view content) {
  return TableReader(model, file, content, true).read();
}

}  // namespace qrcuda::sweep
