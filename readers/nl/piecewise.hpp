#pragma once

#include "core/system/table.hpp"
#include "readers/nl/scanner.hpp"

namespace qrcuda::nl {

// Reads the slopes and breakpoints of a piecewise-linear term. It is 0 at 0, and has no end.
Table read_piecewise_term(Scanner& scanner);

}  // namespace qrcuda::nl
