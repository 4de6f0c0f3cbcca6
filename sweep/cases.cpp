#include "sweep/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace qrcuda::sweep {
namespace {

constexpr double most_scenarios = 1e15;

// "T [K]", "T {K}" or "T (K)" as a name and units; the units are empty if it does not end so.
std::pair<std::string_view, std::string_view> split_units(std::string_view header) {
  const size_t kind =
      header.empty() ? std::string_view::npos : std::string_view("]})").find(header.back());
  if (kind == std::string_view::npos) return {header, {}};
  int depth = 0;
  for (size_t k = header.size() - 1; k > 0; --k) {
    depth += int(header[k] == header.back()) - int(header[k] == "[{("[kind]);
    if (depth == 0)
      return {trimmed(header.substr(0, k)), trimmed(header.substr(k + 1, header.size() - k - 2))};
  }
  return {header, {}};
}

// 0.8 for 0.7999999999999999, and 0 for what is left of a cancellation.
double tidied(double value, double scale) {
  if (std::fabs(value) < 1e-15 * scale) return 0;
  return parse_number(fmt::format("{:.15g}", value)).value_or(value);
}

bool looks_like_a_number(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos &&
         text.find_first_not_of("0123456789+-.,eE% ") == std::string_view::npos;
}

bool names_a_variable(Model& model, std::string_view name) {
  try {
    return !model.values(name).empty();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Index Cases::add_input(Model& model, std::string_view name) {
  const std::vector<NamedValue> found = model.values(name);
  if (found.size() != 1 || found[0].variable < 0) {
    throw InputError(fmt::format("{} is not one real variable", name));
  }
  const Index variable = found[0].variable;
  if (model.state().fixed[variable] == 0) {
    throw InputError(fmt::format("{} is not fixed, so it cannot be varied", name));
  }
  if (std::ranges::count(inputs_, variable, &NamedValue::variable) > 0) {
    throw InputError(fmt::format("{} is varied twice", name));
  }
  inputs_.push_back(found[0]);
  return variable;
}

// Returns the SI value of the column's unit. Brackets may also be a subscript.
double Cases::add_column(Model& model, std::string_view header) {
  const auto [name, units] = split_units(header);
  if (name == header || names_a_variable(model, header)) {
    add_input(model, header);
    return 1;
  }
  const Index variable = add_input(model, name);
  if (units == "%") return 0.01;
  return units.empty() || units == "-" ? 1 : model.unit_factor(variable, units);
}

std::vector<Cases::Column> Cases::add_columns(Model& model, const CsvReader& reader,
                                              std::vector<CsvReader::Cell> header) {
  std::vector<Column> columns;
  for (CsvReader::Cell& cell : header) {
    if (parse_number(cell.text)) reader.fail(cell, "expected the name of a variable");
    Column column{std::move(cell)};
    const std::string& text = column.title.text;
    try {
      if (text.empty()) throw InputError("expected the name of a variable");
      column.factor = add_column(model, text);
    } catch (const InputError& error) {
      if (names_a_variable(model, split_units(text).first) || names_a_variable(model, text)) {
        reader.fail(column.title, error.what());
      }
      column.fault = error.what();
    }
    columns.push_back(std::move(column));
  }
  if (inputs_.empty()) {
    reader.fail(
        columns[0].title,
        columns[0].fault + " (the first row must name the variables, with no title above it)");
  }
  return columns;
}

// A column that names no variable holds remarks, unless it has numbers: then the name is a slip.
void Cases::add_row(CsvReader& reader, std::span<const Column> columns,
                    std::vector<CsvReader::Cell> row) {
  const auto is_input = [](const Column& column) { return column.fault.empty(); };
  if (row.size() > columns.size() || std::ranges::any_of(columns.subspan(row.size()), is_input)) {
    reader.fail(
        row[std::min(columns.size(), row.size() - 1)],
        fmt::format(
            "this row has {}, and the header {}{}", counted(row.size(), "value"), columns.size(),
            row.size() > columns.size() ? "; with decimal commas, separate by semicolons" : ""));
  }
  for (size_t k = 0; k < row.size(); ++k) {
    const Column& column = columns[k];
    std::string& text = row[k].text;
    if (!is_input(column)) {
      if (looks_like_a_number(text)) reader.fail(column.title, column.fault);
      continue;
    }
    if (column.factor == 0.01 && text.ends_with('%')) text.pop_back();
    table_.push_back(column.factor * reader.number_in(row[k]));
    if (!std::isfinite(table_.back())) reader.fail(row[k], "this number is too large");
  }
}

void Cases::add_table(Model& model, const std::string& file, std::string_view content) {
  CsvReader reader(file, content);
  std::vector<CsvReader::Cell> header = reader.next_row();
  if (header.empty()) throw InputError({file}, "the file is empty");
  const std::vector<Column> columns = add_columns(model, reader, std::move(header));
  for (auto row = reader.next_row(); !row.empty(); row = reader.next_row()) {
    add_row(reader, columns, row);
  }
  if (table_.empty()) throw InputError({file}, "there are no cases below the header");
  count_ = static_cast<std::int64_t>(table_.size() / inputs_.size());
  if (const std::optional<CsvReader::Cell> cell = reader.doubtful_number()) {
    notes_.push_back(fmt::format(
        "{}: {} is read as a number below 1000. If its mark separates thousands, remove it.",
        to_string(SourcePosition{file, cell->line, cell->column}), cell->text));
  }
  for (const Column& column : columns) {
    if (column.fault.empty() || column.title.text.empty()) continue;
    notes_.push_back(fmt::format(
        "The column {:?} of {} names no variable and has no numbers, so it is left out.",
        column.title.text, file));
  }
}

void Cases::add_range(Model& model, std::string_view phrase) {
  const size_t sign = phrase.rfind('=');
  const std::vector<std::string_view> parts = split(phrase.substr(sign + 1), ':');
  if (sign == std::string_view::npos || parts.size() != 3) {
    throw InputError(fmt::format("a range is NAME=FROM:TO:COUNT, not {:?}", phrase));
  }
  const Index variable = add_input(model, trimmed(phrase.substr(0, sign)));
  if ((parts[0].find('{') == std::string_view::npos) !=
      (parts[1].find('{') == std::string_view::npos)) {
    throw InputError(
        fmt::format("in {:?}, give units for both ends or, for SI, for neither", phrase));
  }
  const std::optional<double> count = parse_number(trimmed(parts[2]));
  if (!count || !(*count >= 1 && *count * double(count_) <= most_scenarios) ||
      *count != std::floor(*count)) {
    throw InputError(fmt::format(
        "in {:?}, the count must be whole and at least 1, with at most {:g} scenarios in all",
        phrase, most_scenarios));
  }
  ranges_.push_back({read_quantity(model, variable, parts[0]),
                     read_quantity(model, variable, parts[1]), static_cast<std::int64_t>(*count)});
  count_ *= ranges_.back().count;
}

void Cases::add_range(Model& model, std::string_view name, std::string_view from,
                      std::string_view to, int count) {
  const Index variable = add_input(model, name);
  const double factor = inputs_.back().factor;
  ranges_.push_back({read_quantity(model, variable, from, factor),
                     read_quantity(model, variable, to, factor), count});
  count_ *= count;
}

void Cases::fill(std::int64_t first, std::span<double> inputs) const {
  const size_t columns = inputs_.size() - ranges_.size();
  for (size_t k = 0; k * inputs_.size() < inputs.size(); ++k) {
    const std::span<double> own = inputs.subspan(k * inputs_.size(), inputs_.size());
    std::int64_t rest = first + static_cast<std::int64_t>(k);
    for (size_t r = ranges_.size(); r-- > 0; rest /= ranges_[r].count) {
      const auto [from, to, count] = ranges_[r];
      const std::int64_t step = rest % count;
      own[columns + r] = step == 0 ? from
                         : step == count - 1
                             ? to
                             : tidied(std::lerp(from, to, double(step) / double(count - 1)),
                                      std::max(std::fabs(from), std::fabs(to)));
    }
    std::copy_n(table_.data() + rest * columns, columns, own.begin());
  }
}

std::string Cases::identity() const {
  std::string text = fmt::format("{}", fmt::join(table_, ","));
  for (const Range& range : ranges_)
    text += fmt::format(";{}:{}:{}", range.from, range.to, range.count);
  return text;
}

}  // namespace qrcuda::sweep
