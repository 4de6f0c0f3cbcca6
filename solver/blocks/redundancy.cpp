#include "solver/blocks/redundancy.hpp"

#include <algorithm>
#include <cmath>

#include "core/system/structure/schedule.hpp"
#include "kernels/model_jacobian.hpp"

namespace qrcuda {
namespace {

using Vector = std::vector<double>;

// Fixed variables have no part in it, and the largest entry of each row is 1.
linear::Matrix scaled_jacobian(const System& system, const State& state,
                               std::span<const Index> equations, std::span<const Index> unknowns,
                               cpu::CpuBackend& cpu, double offset) {
  Vector values = state.value, scales(values.size(), 0);
  for (const Index v : unknowns) {
    if (system.is_intermediate(v)) continue;
    scales[v] = variable_scale(values[v], state.nominal[v]);
    const double inside = std::min(std::max(values[v], state.lower[v]), state.upper[v]);
    const double step = offset * scales[v] * std::fabs(random_factor(v));
    values[v] = bounded_step(inside, inside + step < state.upper[v] ? step : -step, state.lower[v],
                             state.upper[v]);
  }
  linear::Matrix matrix = ModelJacobian(system, equations, values, cpu).matrix;
  for (Index row = 0; row < matrix.row_count(); ++row) {
    double largest = 1e-300;
    for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      double& entry = matrix.values[k];
      entry = scales[matrix.columns[k]] * (std::isfinite(entry) ? entry : random_factor(k));
      largest = std::max(largest, std::fabs(entry));
    }
    for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k)
      matrix.values[k] /= largest;
  }
  return matrix;
}

// Gaussian elimination on the combinations of rows that cancel. Rows with large pivots there are
// the ones whose loss leaves the rest well conditioned.
std::vector<Index> choose_rows(std::vector<Vector> combinations) {
  const auto by_size = [](double value) { return std::fabs(value); };
  std::vector<Index> rows;
  while (!combinations.empty()) {
    const Vector pivots = std::move(combinations.back());
    combinations.pop_back();
    const double bar = 0.1 * std::fabs(std::ranges::max(pivots, {}, by_size));
    auto row = static_cast<Index>(pivots.size()) - 1;
    while (std::fabs(pivots[row]) < bar) --row;
    rows.push_back(row);
    for (Vector& other : combinations) {
      const double factor = other[row] / pivots[row];
      for (size_t i = 0; i < other.size(); ++i) other[i] -= factor * pivots[i];
    }
  }
  return rows;
}

}  // namespace

std::vector<Index> redundant_equations(const System& system, const State& state,
                                       cpu::CpuBackend& cpu, double offset) {
  const Incidence incidence = find_incidence(system, state);
  const auto [over, under] = find_imbalance(incidence, match(incidence));
  if (over.rows.empty() || !under.variables.empty()) return {};
  std::vector<Index> equations = over.rows;
  std::erase_if(equations, [&](Index row) { return system.is_definition(row); });
  std::ranges::sort(equations);
  const linear::Matrix matrix =
      scaled_jacobian(system, state, equations, over.variables, cpu, offset);
  std::vector<Index> rows = choose_rows(
      linear::cancelling_combinations(matrix, over.rows.size() - over.variables.size()));
  for (Index& row : rows) row = equations[row];
  std::ranges::sort(rows);
  return rows;
}

}  // namespace qrcuda
