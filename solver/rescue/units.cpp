#include "solver/rescue/units.hpp"

#include <algorithm>
#include <map>

#include "solver/rescue/partition.hpp"
#include "solver/rescue/parts.hpp"

namespace qrcuda::rescue {

Units::Units(Block& block, Vector start) : block_(block), x_(std::move(start)) {
  const Batch& batch = block.batch;
  if (block.free_size() < least_parted_size) return;
  const std::optional<Partition> units = find_units(batch, block.free_size());
  if (!units || units->count < 2) return;
  const Incidence pattern = pattern_of(block, [&](Index row, Index k) {
    return units->of_variable[batch.columns[k]] == units->of_row[row];
  });
  const Matching matching = match(pattern);
  if (std::ranges::count(matching, -1) > 0) return;
  order_ = make_schedule(pattern, matching);
  std::map<Index, Index> unit_of_row;  // By the System's number.
  for (Index row = 0; row < batch.size(); ++row) unit_of_row[batch.rows[row]] = units->of_row[row];
  parts_.resize(units->count);
  for (Index part = 0; part < order_.block_count(); ++part)
    parts_[unit_of_row[order_.rows_of(part).front()]].push_back(part);
}

std::optional<Vector> Units::pass() {
  if (parts_.empty()) return std::nullopt;
  block_.change_in_workspace(x_, [&] {
    const auto count = std::ssize(parts_);
    long failed = 0;
    for (long step = 1 - count; step < count; ++step) {
      if (!solve(parts_[count - 1 - std::abs(step)])) ++failed;
    }
    // These are not the model's real units, and more passes would only use up the effort.
    if (2 * failed > count) parts_.clear();
  });
  return x_;
}

bool Units::solve(std::span<const Index> parts) {
  constexpr double most_effort = 1e7;
  return std::ranges::all_of(parts, [&](Index part) {
    return block_.may_go_on() && solve_part(block_, order_, part, most_effort);
  });
}

}  // namespace qrcuda::rescue
