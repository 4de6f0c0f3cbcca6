#include "core/system/structure/buckets.hpp"

#include <algorithm>
#include <numeric>

namespace qrcuda {

Buckets make_buckets(std::span<const Index> keys, Index key_count) {
  Buckets buckets{std::vector<Index>(key_count + 1, 0), std::vector<Index>(keys.size())};
  for (const Index key : keys) ++buckets.start[key + 1];
  std::partial_sum(buckets.start.begin(), buckets.start.end(), buckets.start.begin());
  std::vector<Index> next = buckets.start;
  for (size_t k = 0; k < keys.size(); ++k) buckets.items[next[keys[k]]++] = static_cast<Index>(k);
  return buckets;
}

Transpose transpose(std::span<const Index> row_start, std::span<const Index> columns,
                    Index column_count) {
  std::vector<Index> row_of(columns.size());
  for (size_t row = 0; row + 1 < row_start.size(); ++row) {
    std::fill(row_of.begin() + row_start[row], row_of.begin() + row_start[row + 1], Index(row));
  }
  Buckets buckets = make_buckets(columns, column_count);
  Transpose result{std::move(buckets.start), {}, std::move(buckets.items)};
  result.rows.reserve(columns.size());
  for (const Index entry : result.source) result.rows.push_back(row_of[entry]);
  return result;
}

}  // namespace qrcuda
