#pragma once

#include <filesystem>

#include "core/system/table.hpp"
#include "core/system/unit.hpp"
#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// A function's values on a grid, in SI base units, and what the user calls them.
struct Samples {
  struct Axis {
    std::string name;
    Unit unit;  // As the user gave it.
    Dimension dimension = dimensionless;
  };

  std::string name;
  std::vector<Axis> inputs;
  Dimension dimension = dimensionless;  // Of the values.
  Table table;
};

// From a CSV file whose first columns are the inputs, with a row for each point of the grid.
// Throws InputError.
Samples samples_in_file(Library& library, const std::filesystem::path& file,
                        const std::string& column, size_t inputs);

// From arrays of constants: the knots of each input, and then the values. Throws Error.
Samples samples_in_arrays(Evaluator& evaluator, std::span<const Expr> arrays);

}  // namespace qrcuda::ascend
