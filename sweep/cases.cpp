#include "sweep/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "sweep/csv.hpp"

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

void Cases::add_table(Model& model, const std::string& file, std::string_view content) {
  CsvReader reader(file, content);
  const std::vector<CsvReader::Cell> header = reader.next_row();
  if (header.empty()) throw InputError({file}, "the file is empty");
  std::vector<double> factors;
  for (const CsvReader::Cell& cell : header) {
    if (cell.text.empty() || parse_number(cell.text))
      reader.fail(cell, "expected the name of a variable");
    try {
      factors.push_back(add_column(model, cell.text));
    } catch (const InputError& error) {
      reader.fail(cell, error.what());
    }
  }
  for (auto row = reader.next_row(); !row.empty(); row = reader.next_row()) {
    if (row.size() != header.size()) {
      reader.fail(
          row[std::min(header.size(), row.size() - 1)],
          fmt::format(
              "this row has {}, and the header {}{}", counted(row.size(), "value"), header.size(),
              row.size() > header.size() ? "; with decimal commas, separate by semicolons" : ""));
    }
    for (size_t k = 0; k < row.size(); ++k) {
      if (factors[k] == 0.01 && row[k].text.ends_with('%')) row[k].text.pop_back();
      table_.push_back(factors[k] * reader.number_in(row[k]));
      if (!std::isfinite(table_.back())) reader.fail(row[k], "this number is too large");
    }
  }
  if (table_.empty()) throw InputError({file}, "there are no cases below the header");
  count_ = static_cast<std::int64_t>(table_.size() / header.size());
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
