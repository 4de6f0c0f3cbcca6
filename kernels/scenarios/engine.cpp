#include "kernels/scenarios/engine.hpp"

#include <algorithm>
#include <utility>

namespace qrcuda::scenarios {

Plan::Plan(const Batch& of, const Box& limits) : batch(of), box(limits) {
  const auto take = [&](int slots) { return std::exchange(at.count, at.count + slots); };
  at.point = take(batch.point_size());
  for (int* array : {&at.residual, &at.correction, &at.origin, &at.target, &at.shift, &at.scale,
                     &at.size, &at.floored_size, &at.weight}) {
    *array = take(batch.size());
  }
  at.jacobian = take(batch.entry_count());
  at.zero = take(1);
  at.one = take(1);
  for (const Group& group : batch.groups) {
    if (!group.assigns) continue;
    intermediates.insert(intermediates.end(), group.rows.begin(), group.rows.end());
    stage_start.resize(group.stage + 2);
    stage_start.back() = static_cast<int>(intermediates.size());
  }
}

Layout Plan::layout() const {
  return {.at = at,
          .unknowns = batch.size(),
          .inputs = batch.input_count,
          .point_size = batch.point_size(),
          .row_start = batch.row_start.data(),
          .columns = batch.columns.data(),
          .lower = box.lower.data(),
          .upper = box.upper.data(),
          .nominal = box.nominal.data(),
          .row_nominal = box.row_nominal.data(),
          .free_count = batch.size() - static_cast<int>(intermediates.size()),
          .intermediates = intermediates.data(),
          .stage_start = stage_start.data(),
          .stages = static_cast<int>(stage_start.size()) - 1,
          .factor = elimination.factor.view(),
          .solve = elimination.solve.view()};
}

}  // namespace qrcuda::scenarios
