#include "hosts/sweep/inputs/headings.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "hosts/session/stored/preferred_units.hpp"

namespace qrcuda::sweep {
namespace {

bool succeeds(FunctionRef<void()> action) {
  try {
    action();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool any_cell(const Cells& row, bool (*test)(std::string_view)) {
  return std::ranges::any_of(row, test, &CsvReader::Cell::text);
}

size_t count_variables(const Cells& row, Titles& titles) {
  return std::ranges::count_if(row, [&](const CsvReader::Cell& cell) {
    const Titles::Title title = titles.read(cell.text);
    return title.variable >= 0 || title.fault.empty();
  });
}

// Also if they are the wrong units, so that the message can say so.
bool is_row_of_units(const Cells& row, const Cells& header, Titles& titles) {
  bool has_any = false, all_fit = true;
  for (size_t k = 0; k < std::min(row.size(), header.size()); ++k) {
    const Titles::Title title = titles.read(header[k].text);
    const std::string& text = row[k].text;
    if ((title.variable < 0 && !title.fault.empty()) || text.empty() || text == "1") continue;
    if (is_number(text)) return false;
    const bool fits = succeeds([&] { titles.unit_of(title, text); });
    has_any = has_any || fits || succeeds([&] { dimension_of_units(unbracketed(text)); });
    all_fit = all_fit && fits;
  }
  return has_any && (all_fit || (count_variables(row, titles) == 0 && !any_cell(row, is_number)));
}

// The line above the first numbers was meant as the header.
[[noreturn]] void refuse_headings(const std::vector<Cells>& rows, const CsvReader& reader,
                                  Titles& titles) {
  const auto numbers =
      std::ranges::find_if(rows, [](const Cells& row) { return any_cell(row, is_number); });
  const Cells& header = numbers == rows.begin() ? *numbers : numbers[-1];
  const auto first =
      std::ranges::find_if(header, [](const CsvReader::Cell& cell) { return !cell.text.empty(); });
  const auto slip = std::ranges::find_if(header, [&](const CsvReader::Cell& cell) {
    return titles.read(cell.text).fault.find("did you mean") != std::string::npos;
  });
  const auto number = std::ranges::find_if(header, is_number, &CsvReader::Cell::text);
  if (number != header.end()) reader.fail(*number, "expected the name of a variable");
  const CsvReader::Cell& cell = slip != header.end() ? *slip : *first;
  const std::string fault = titles.read(cell.text).fault;
  reader.fail(cell, fault.empty() ? cell.text + " is not one real variable" : fault);
}

}  // namespace

bool starts_with_number(std::string_view text) { return is_number(Quantity(text).number); }

// Brackets may also be a subscript.
Titles::Title Titles::read(std::string_view text) {
  const auto [name, units] = split_units(text);
  Title whole = look_up(text, "");
  if (whole.fault.empty() || name == text || name.empty()) return whole;
  Title split = look_up(name, units);
  return split.fault.empty() || whole.variable < 0 ? split : whole;
}

Titles::Title Titles::look_up(std::string_view name, std::string_view units) {
  Title title{std::string(name), std::string(units)};
  try {
    if (name.empty() || is_number(name)) throw InputError("expected the name of a variable");
    const std::vector<NamedValue> found = model_.values(name);
    if (found.size() == 1) title.variable = found[0].variable;
  } catch (const InputError& error) {
    title.fault = error.what();
    try_other_case(title);
  }
  return title;
}

void Titles::try_other_case(Title& title) {
  if (!fixed_) {
    fixed_.emplace();
    const Flags flags = model_.state().fixed;
    for (Index v = 0; v < std::ssize(flags); ++v) {
      if (flags[v] != 0) fixed_->emplace(lower_case(model_.names().variable(v)), v);
    }
  }
  const auto [first, end] = fixed_->equal_range(lower_case(title.name));
  if (first == end) return;
  const std::string own = model_.names().variable(first->second);
  if (std::next(first) == end) {
    title.name = own;
    title.variable = first->second;
  } else {
    title.fault = fmt::format("{}: did you mean {} or {}?", title.name, own,
                              model_.names().variable(std::next(first)->second));
  }
}

Unit Titles::unit_of(const Title& title, std::string_view units) {
  units = unbracketed(units);
  if (units == "%") return {"%", 0.01};
  return means_no_units(units)
             ? Unit{}
             : parse_unit(model_, {.name = title.name, .variable = title.variable}, units);
}

// The header is the last line above the cases that names a variable and has no number.
Headings read_headings(CsvReader& reader, Titles& titles) {
  constexpr int most_lines = 200;
  Headings found;
  std::vector<Cells> rows;
  CsvReader::Place below = reader.place();
  for (int count = 0; count < most_lines && !reader.at_end(); ++count) {
    const CsvReader::Place start = reader.place();
    const bool is_comment = reader.at_comment();
    if (!found.titles.empty() && !is_comment) {
      reader.go_to({start.next, start.line, below.separator});
      const Cells row = reader.next_row();
      if (found.units.empty() && is_row_of_units(row, found.titles, titles)) {
        found.units = row;
        below = reader.place();
        continue;
      }
      if (any_cell(row, starts_with_number)) break;
      reader.go_to(start);
    }
    const Cells row = reader.next_heading();
    // As NumPy writes it, the header may be a comment, but then it yields to a real one.
    const bool may_be_header = !any_cell(row, is_number) && (!is_comment || rows.empty() ||  //
                                                             found.titles.empty());
    if (may_be_header && count_variables(row, titles) > 0) {
      found = {row};
      for (const Cells& above : rows) found.lines_left_out.push_back(above[0].line);
      below = reader.place();
    }
    if (!is_comment && !row.empty()) rows.push_back(row);
  }
  if (found.titles.empty() && rows.empty()) reader.fail({}, "the file is empty");
  if (found.titles.empty()) refuse_headings(rows, reader, titles);
  reader.go_to(below);
  return found;
}

}  // namespace qrcuda::sweep
