#pragma once

#include "session/model.hpp"
#include "sweep/csv.hpp"

namespace qrcuda::sweep {

// The scenarios of a sweep, in SI base units: every row of a table with every point of a grid. What
// is added later changes faster. Mistakes are InputErrors.
class Cases {
 public:
  // The variables must be fixed in the model as it is now. The first may be used once, first.
  void add_table(Model& model, const std::string& file, std::string_view content);
  // "NAME=FROM:TO:COUNT"
  void add_range(Model& model, std::string_view phrase);
  // With bare numbers in the variable's own units.
  void add_range(Model& model, std::string_view name, std::string_view from, std::string_view to,
                 int count);

  const std::vector<NamedValue>& inputs() const { return inputs_; }
  const std::vector<std::string>& notes() const { return notes_; }
  std::int64_t count() const { return count_; }
  // How many scenarios in a row differ only in the last input, evenly; 1 if that is a table's.
  std::int64_t run_length() const { return ranges_.empty() ? 1 : ranges_.back().count; }
  // The inputs of the scenarios from `first` on, for as many as there is room.
  void fill(std::int64_t first, std::span<double> inputs) const;
  // All that decides them, as text.
  std::string identity() const;

 private:
  struct Range {
    double from, to;
    std::int64_t count;
  };

  struct Column {
    CsvReader::Cell title;
    double factor = 1;
    std::string fault;  // Why it is no input.
  };

  std::vector<Column> add_columns(Model& model, const CsvReader& reader,
                                  std::vector<CsvReader::Cell> header);
  void add_row(CsvReader& reader, std::span<const Column> columns,
               std::vector<CsvReader::Cell> row);
  Index add_input(Model& model, std::string_view name);
  double add_column(Model& model, std::string_view header);

  std::vector<NamedValue> inputs_;
  std::vector<double> table_;  // Row by row.
  std::vector<Range> ranges_;
  std::vector<std::string> notes_;
  std::int64_t count_ = 1;
};

}  // namespace qrcuda::sweep
