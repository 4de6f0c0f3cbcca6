#pragma once

#include <span>
#include <vector>

#include "core/system/operator.hpp"

namespace qrcuda {

// The positions of some keys, grouped by key and otherwise in order.
struct Buckets {
  std::vector<Index> start, items;
};

Buckets make_buckets(std::span<const Index> keys, Index key_count);

// A pattern of compressed rows, by columns.
struct Transpose {
  std::vector<Index> column_start, rows;
  std::vector<Index> source;  // Each entry's position in the original.

  std::span<const Index> rows_of(Index column) const {
    return {rows.data() + column_start[column], rows.data() + column_start[column + 1]};
  }
};

Transpose transpose(std::span<const Index> row_start, std::span<const Index> columns,
                    Index column_count);

}  // namespace qrcuda
