#include "kernels/scenarios/plan.hpp"

#include <algorithm>
#include <utility>

#include "kernels/scenarios/tile_algebra.hpp"

namespace qrcuda::scenarios {
namespace {

// A team for one scenario, which has only the slots from `first` on.
struct OneLane {
  static constexpr int lanes = 1, member = 0, members = 1;

  double& pack(int slot) const { return slots[slot - first]; }
  void look_ahead(const Program& /*program*/, int /*now*/, int /*apart*/) const {}
  void sync() const {}
  void multiply(double* /*values*/) const {}

  double* slots;
  int first;
};

double cost_of(const Operations& operations) {
  return double(operations.terms.size()) + 2 * double(operations.list.size());
}

}  // namespace

Plan::Plan(const Batch& of, const Box& limits) : batch(of), box(limits) {
  const auto take = [&](int slots) { return std::exchange(at.count, at.count + slots); };
  at.point = take(batch.point_size());
  for (int* array : {&at.residual, &at.correction, &at.partial, &at.target, &at.shift,
                     &at.second_partial, &at.size}) {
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
  for (Index row = 0; row < batch.size(); ++row) {
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      if (batch.columns[k] >= batch.size())
        input_entries.push_back({k, batch.columns[k] - batch.size()});
    }
    input_start.push_back(static_cast<int>(input_entries.size()));
  }
}

// In operations on a slot, with weights that fit columns, networks and small models. Slopes share
// the calls of the residuals. They are not taken term by term, so in a large model, which has one
// tile at a time, a rare form's vectors are mostly empty.
// On a GPU only the bytes count.
void Plan::use(Elimination pivots, bool is_for_gpu) {
  constexpr double for_node = 0.6, for_call = 12, for_unknown = 12, for_slopes = 1.2;
  const double for_form = batch.size() > 100 ? 12 : 0;
  elimination = std::move(pivots);
  double plain = cost_of(elimination.solve) + for_unknown * batch.size();
  double more = 2 * cost_of(elimination.factor) + cost_of(elimination.solve);
  for (const Group& group : batch.groups) {
    for (const Node node : batch.system->forms[group.form].nodes) {
      plain += (is_call(node.op) ? for_call : for_node) * group.count();
      more += for_slopes * group.count() + for_form;
    }
  }
  constexpr double arrays_in_turn = 6, passes_over_factors = 3;
  const double in_bytes =
      passes_over_factors * double(factors_size()) / (arrays_in_turn * batch.size());
  rules.cost_of_factors = static_cast<int>(std::lround(1 + (is_for_gpu ? in_bytes : more / plain)));
}

std::vector<double> Plan::factors_of(std::span<const double> jacobian) const {
  std::vector<double> factors(factors_size());
  std::ranges::copy(jacobian, factors.begin());
  OneLane team{factors.data(), at.jacobian};
  team.pack(at.one) = 1;
  factor(team, elimination.factor.view());
  return factors;
}

Layout Plan::layout() const {
  return {.at = at,
          .rules = rules,
          .unknowns = batch.size(),
          .inputs = batch.input_count,
          .point_size = batch.point_size(),
          .row_start = batch.row_start.data(),
          .columns = batch.columns.data(),
          .input_start = input_start.data(),
          .input_entries = input_entries.data(),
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
