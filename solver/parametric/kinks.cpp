#include "solver/parametric/kinks.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/system/traced.hpp"

namespace qrcuda::parametric {

Kinks::Kinks(const Downstream& downstream, std::span<const Index> outputs)
    : downstream_(downstream), outputs_(outputs), was_kinked_(downstream.batch.size()) {
  const Batch& batch = downstream.batch;
  std::set<Index> used;
  for (const Group& group : batch.groups) {
    if (!reference::may_have_kink(batch.system->forms[group.form])) continue;
    groups_.push_back(&group);
    for (const Index j : group.variables) used.insert(batch.variables[j]);
  }
  variables_.assign(used.begin(), used.end());
  users_ = transpose(batch.row_start, batch.columns, batch.size() + batch.input_count);
  const auto starts = std::span(users_.column_start).first(batch.size() + 1);
  unknown_of_ = invert(match(starts, users_.rows, batch.size()), batch.size());
}

Flags Kinks::downstream_of(Index column) const {
  Flags is_reached(downstream_.batch.point_size(), 0);
  is_reached[column] = 1;
  for (std::vector<Index> open{column}; !open.empty();) {
    const Index next = open.back();
    open.pop_back();
    for (const Index row : users_.rows_of(next)) {
      if (std::exchange(is_reached[unknown_of_[row]], 1) == 0) open.push_back(unknown_of_[row]);
    }
  }
  return is_reached;
}

void Kinks::blank(std::span<const double> values, std::span<double> sensitivities) const {
  const Batch& batch = downstream_.batch;
  std::vector<reference::Traced> point(batch.point_size());
  for (size_t k = 0; k < values.size(); ++k) {
    const Index j = downstream_.place[variables_[k]];
    point[j] = {values[k], j < batch.size() + batch.input_count};
  }
  for (const Group* group : groups_) {
    for (Index k = 0; k < group->count(); ++k) {
      if (!reference::trace_row(batch, *group, k, point).is_kinked) continue;
      was_kinked_[group->rows[k]] = true;
      const Index unknown = unknown_of_[group->rows[k]];
      const Flags is_affected = downstream_of(unknown);
      for (Index input = 0; input < batch.input_count; ++input) {
        if (downstream_of(batch.size() + input)[unknown] == 0) continue;
        for (size_t i = 0; i < outputs_.size(); ++i) {
          const Index j = downstream_.place[outputs_[i]];
          if (j >= 0 && is_affected[j] != 0)
            sensitivities[i * batch.input_count + input] = not_a_number;
        }
      }
    }
  }
}

std::optional<Index> Kinks::first_row() const {
  const auto row = std::ranges::find_if(was_kinked_, [](const auto& flag) { return flag.load(); });
  if (row == was_kinked_.end()) return std::nullopt;
  return downstream_.batch.rows[row - was_kinked_.begin()];
}

}  // namespace qrcuda::parametric
