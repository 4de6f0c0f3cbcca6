#pragma once

#include <optional>
#include <vector>

#include "core/system/operator.hpp"

namespace qrcuda::nl {

class Scanner;

// What the ten opening lines say, as far as it matters here.
struct Header {
  std::vector<Index> options;  // Echoed in the .sol file, as is the tolerance.
  std::optional<double> bound_tolerance;
  Index variables = 0;
  Index constraints = 0;
  Index objectives = 0;
  Index logical_constraints = 0;
  Index functions = 0;
  std::vector<std::pair<Index, Index>> integer_variables;  // Runs, each from first to before last.
  Index jacobian_entries = 0;
  Index defined_variables = 0;
};

// Leaves the scanner at the first segment, and set for the file's encoding.
Header read_header(Scanner& scanner);

}  // namespace qrcuda::nl
