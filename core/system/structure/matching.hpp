#pragma once

#include <span>
#include <vector>

#include "core/system/operator.hpp"

namespace qrcuda {

// Of a pattern in compressed rows: the column of each row, or -1.
using Matching = std::vector<Index>;

// A largest matching.
Matching match(std::span<const Index> row_start, std::span<const Index> columns,
               Index column_count);

// Extends a matching to a largest one along short paths, so most of its pairs stay.
void complete(Matching& matching, std::span<const Index> row_start, std::span<const Index> columns,
              Index column_count);

// The row of each column, or -1.
Matching invert(std::span<const Index> matching, Index column_count);

}  // namespace qrcuda
