#include "solver/rescue/sources.hpp"

#include <algorithm>

#include "solver/rescue/parts.hpp"
#include "solver/rescue/starts.hpp"

namespace qrcuda::rescue {
namespace {

// By entry: whether it is the same at two points.
Flags constant_slopes(Block& block, const Vector& start) {
  std::mt19937 random(1);
  block.linearize(scattered(block, pushed_inside(block, start), 0.01, random));
  const Vector other_slopes(block.linear.at.jacobian.begin(), block.linear.at.jacobian.end());
  block.linearize(start);
  Flags is_constant(other_slopes.size());
  for (size_t k = 0; k < other_slopes.size(); ++k) {
    is_constant[k] =
        block.batch.columns[k] < block.free_size() && other_slopes[k] == block.linear.at.jacobian[k]
            ? 1
            : 0;
  }
  return is_constant;
}

// Tells the entries of sources in their balances from the others.
class SourceTerms {
 public:
  SourceTerms(Block& block, const Vector& start)
      : block_(block), start_(start), is_constant_(constant_slopes(block, start)) {}

  // The block's pattern without them.
  Incidence other_entries() const {
    Flags has_sources(block_.size());
    for (Index row = 0; row < block_.size(); ++row) has_sources[row] = is_balance(row) ? 1 : 0;
    return pattern_of(block_, [&](Index row, Index k) {
      return has_sources[row] == 0 || !starts_at_zero(block_.batch.columns[k]);
    });
  }

  bool is_constant(Index entry) const { return is_constant_[entry] != 0; }

 private:
  bool starts_at_zero(Index j) const {
    return std::fabs(start_[j]) <= negligible_start * std::min(block_.box.nominal[j], 1.0);
  }

  // It is linear, with an "in" and an "out". A nonlinear one looks like a rate with its driving
  // force.
  bool is_balance(Index row) const {
    const RowValues& at = block_.linear.at;
    double constant = at.residual[row];
    int flows = 0;
    for (Index k = block_.batch.row_start[row]; k < block_.batch.row_start[row + 1]; ++k) {
      if (!is_constant(k)) return false;
      constant -= at.jacobian[k] * start_[block_.batch.columns[k]];
      if (!starts_at_zero(block_.batch.columns[k])) ++flows;
    }
    return flows + (std::fabs(constant) > negligible_start * at.size[row] ? 1 : 0) >= 2;
  }

  Block& block_;
  const Vector& start_;
  Flags is_constant_;
};

// The order of the parts. A source is a part of its own.
Schedule order_without_sources(const Block& block) {
  std::vector<Index> own_entry(block.size(), -1);
  for (const Source& source : block.sources) own_entry[source.row] = source.entry;
  const Incidence parts = pattern_of(
      block, [&](Index row, Index k) { return own_entry[row] < 0 || own_entry[row] == k; });
  return make_schedule(parts, match(parts));
}

bool solve_parts(Block& block, const Schedule& order) {
  std::vector<Index> held;
  for (const Source& source : block.sources) held.push_back(block.batch.rows[source.row]);
  std::ranges::sort(held);
  for (Index part = 0; part < order.block_count(); ++part) {
    if (std::ranges::binary_search(held, order.rows_of(part).front())) continue;
    if (!solve_part(block, order, part, block.effort_left())) return false;
  }
  return true;
}

}  // namespace

// A source must have a row of its own, besides its balances, that gives it explicitly.
std::vector<Source> find_sources(Block& block, const Vector& start) {
  if (block.free_size() < least_parted_size) return {};
  const Batch& batch = block.batch;
  const SourceTerms terms(block, start);
  const Incidence others = terms.other_entries();
  if (others.entries.size() == batch.columns.size()) return {};
  Matching matching = match(others);
  complete(matching, batch.row_start, batch.columns, batch.size());

  std::vector<Index> balances(batch.size(), 0);  // By variable.
  for (const Index j : batch.columns) ++balances[j];
  for (const Index j : others.entries) --balances[j];
  std::vector<Source> sources;
  for (Index row = 0; row < block.free_size(); ++row) {
    const Index j = matching[row];
    if (balances[j] == 0 || std::ranges::count(others.entries_of(row), j) == 0) continue;
    const auto entry = static_cast<Index>(
        std::find(batch.columns.begin() + batch.row_start[row], batch.columns.end(), j) -
        batch.columns.begin());
    if (terms.is_constant(entry)) sources.push_back({row, entry});
  }
  return sources;
}

std::optional<Vector> solve_without_sources(Block& block, const Vector& start) {
  if (block.sources.empty()) return std::nullopt;
  const Schedule order = order_without_sources(block);
  for (Index k = 0; k < order.block_count(); ++k) {
    if (2 * order.size_of(k) > block.size()) return std::nullopt;
  }
  Vector x = start;
  bool is_solved = false;
  block.change_in_workspace(x, [&] { is_solved = solve_parts(block, order); });
  return is_solved ? std::optional(x) : std::nullopt;
}

}  // namespace qrcuda::rescue
