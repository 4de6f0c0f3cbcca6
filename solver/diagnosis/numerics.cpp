#include "solver/diagnosis/numerics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "core/support/text.hpp"

namespace qrcuda::diagnosis {
namespace {

using Vector = std::vector<double>;

constexpr double extreme = 1e10;

double largest(const Vector& values) {
  double result = 0;
  for (const double value : values) result = std::max(result, std::fabs(value));
  return result;
}

// A lower bound, by inverse iteration.
double condition_of(const linear::Matrix& matrix) {
  const auto factors = linear::make_sparse_lu(matrix);
  if (!factors->factor()) return infinity;
  std::mt19937 random(1);
  Vector probe = linear::noise(matrix.column_count, random);
  Vector image(probe.size());
  double growth = 1;
  for (int k = 0; k < 3; ++k) {
    factors->solve(probe, image);
    const double size = largest(image);
    growth = std::max(growth, size / largest(probe));
    std::ranges::transform(image, probe.begin(), [&](double value) { return value / size; });
  }
  return growth;
}

}  // namespace

void Numerics::examine(const Linearization& block) {
  examine_scales(block);
  const linear::Matrix matrix = block.equilibrated().matrix;
  const double condition = condition_of(matrix);
  if (condition > condition_) {
    condition_ = condition;
    worst_block_ = block.batch.rows;
  }
  if (condition < extreme) return;
  const Vector weights = linear::cancelling_combinations(matrix, 1).front();
  const double bar = std::max(1e-3 * largest(weights), 1e-5);
  std::vector<Index> rows;
  for (Index row = 0; row < block.batch.size() && block.batch.assigned[row] == 0; ++row) {
    if (std::fabs(weights[row]) > bar) rows.push_back(row);
  }
  // A message has room for a few, so those that count most go first.
  std::ranges::stable_sort(rows, std::greater<>(),
                           [&](Index row) { return float(std::fabs(weights[row])); });
  for (const Index row : rows) dependent_.push_back(block.batch.rows[row]);
}

void Numerics::examine_scales(const Linearization& block) {
  const Batch& batch = block.batch;
  Vector influence(batch.size(), 0);
  for (Index row = 0; row < batch.size(); ++row) {
    const double size = 1 / (block.scales.weight[row] * block.box.row_nominal[row]);
    if (batch.assigned[row] == 0 && (size > extreme || size < 1 / extreme)) {
      extreme_rows_.push_back(batch.rows[row]);
    }
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      const Index j = batch.columns[k];
      influence[j] +=
          std::fabs(block.at.jacobian[k]) * block.scales.weight[row] * block.scales.variable[j];
    }
  }
  for (Index j = 0; j < batch.size() && batch.assigned[j] == 0; ++j) {
    if (influence[j] < 1 / extreme) weak_columns_.push_back(batch.variables[j]);
  }
}

std::vector<Finding> Numerics::findings(const Wording& wording) const {
  std::vector<Finding> found;
  if (!dependent_.empty()) {
    found.push_back(
        wording.finding("dependent_equations",
                        fmt::format("Numerically dependent at this point, so one repeats or "
                                    "contradicts the others, or is flat: {}.",
                                    wording.equation_list(dependent_)),
                        dependent_));
  }
  if (condition_ > 0) {
    found.push_back(wording.finding(
        "condition",
        fmt::format("Condition estimate after scaling: {}, in a block of {}.",
                    std::isinf(condition_) ? "singular" : fmt::format("{:.1e}", condition_),
                    counted(wording.equations_in(worst_block_).size(), "equation")),
        worst_block_));
  }
  if (!extreme_rows_.empty()) {
    found.push_back(
        wording.finding("badly_scaled_equations",
                        fmt::format("Badly scaled, with slopes beyond 1e10 or below 1e-10: {}.",
                                    wording.equation_list(extreme_rows_)),
                        extreme_rows_));
  }
  if (!weak_columns_.empty()) {
    found.push_back(
        wording.finding("badly_scaled_variables",
                        fmt::format("Badly scaled, with next to no effect on any equation: {}.",
                                    wording.variable_list(weak_columns_)),
                        {}, weak_columns_));
  }
  return found;
}

}  // namespace qrcuda::diagnosis
