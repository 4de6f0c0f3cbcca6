#pragma once

#include <map>

#include "core/support/csv.hpp"
#include "hosts/session/model.hpp"

// The top of a file of cases: titles and comments, the header, and a row of units.
namespace qrcuda::sweep {

using Cells = std::vector<CsvReader::Cell>;

// Finds the variables that a header's cells name.
class Titles {
 public:
  struct Title {
    std::string name, units;
    // Empty if the name is the model's own. If only its letter case differs, it has a `variable`.
    std::string fault;
    Index variable = -1;
  };

  explicit Titles(Model& model) : model_(model) {}

  Title read(std::string_view text);
  // With or without brackets. A dash is no unit.
  Unit unit_of(const Title& title, std::string_view units);

 private:
  Title look_up(std::string_view name, std::string_view units);
  void try_other_case(Title& title);

  Model& model_;
  std::optional<std::multimap<std::string, Index>> fixed_;  // By their names in lower case.
};

struct Headings {
  Cells titles, units;
  std::vector<int> lines_left_out;  // Other than comments.
};

// Leaves the reader at the first row of cases. Throws InputError.
Headings read_headings(CsvReader& reader, Titles& titles);

// A number, with or without units.
bool starts_with_number(std::string_view text);

}  // namespace qrcuda::sweep
