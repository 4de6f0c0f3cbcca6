#include "kernels/scaling.hpp"

#include "kernels/linear/row_partition.hpp"

namespace qrcuda {
namespace {

// A row's response to the scales of its unknowns, and its size with what its intermediates bring.
struct Measures {
  double row_norm, size;
};

// It copies the row's slopes too. Only the columns from `assigned` on can be intermediates.
Measures measure_row(const Batch& batch, const RowValues& at, Index row, Index assigned,
                     Scales& scales) {
  Measures sum{0, at.size[row]};
  for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
    const Index j = batch.columns[k];
    const double slope = scales.jacobian[k] = at.jacobian[k];
    sum.row_norm += std::fabs(slope) * scales.variable[j];
    if (j >= assigned && j != row && j < batch.size() && slope != 0)
      sum.size += std::fabs(slope) * scales.size[j];
  }
  return sum;
}

// An intermediate's scale is its response to the scales of what it is made from.
void scale_intermediate(const Batch& batch, const RowValues& at, Index row, Index assigned,
                        Scales& scales) {
  scales.variable[row] = 0;
  Measures measures = measure_row(batch, at, row, assigned, scales);
  // Undefined is no fault yet: it may be used only in a branch that is not taken.
  if (!std::isfinite(at.point[row])) {
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      scales.jacobian[k] = batch.columns[k] == row ? 1 : 0;
    }
    measures = {0, 0};
  }
  scales.variable[row] = measures.row_norm;
  scales.weight[row] = intermediate_weight(measures.row_norm);
  scales.size[row] = measures.size;
}

// The rows of a group do not use each other. A batch of several blocks has mixed groups.
void scale_intermediates(const Batch& batch, const RowValues& at, Index assigned, Index end,
                         Scales& scales, int threads) {
  const size_t entries = batch.row_start[end] - batch.row_start[assigned];
  if (batch.block_count() > 1 || threads_for(entries, threads) <= 1) {
    for (Index j = assigned; j < end; ++j) scale_intermediate(batch, at, j, assigned, scales);
    return;
  }
  for (const Group& group : batch.groups) {
    if (!group.assigns) continue;
    parallel_for(group.rows.size(), threads_for(2 * group.entries.size(), threads),
                 [&](size_t k) { scale_intermediate(batch, at, group.rows[k], assigned, scales); });
  }
}

Fit scale_rows(const Batch& batch, const Box& box, const RowValues& at, Index first, Index last,
               Index assigned, Scales& scales) {
  Fit fit;
  for (Index i = first; i < last; ++i) {
    const auto [row_norm, size] = measure_row(batch, at, i, assigned, scales);
    // The slopes are wanted even so.
    fit.defined = fit.defined && std::isfinite(row_norm) && std::isfinite(at.residual[i]);
    if (!fit.defined) continue;
    scales.size[i] = size;
    fit.errors.add_row(at.residual[i], size, row_norm, box.row_nominal[i]);
    scales.weight[i] = row_weight(row_norm, size, box.row_nominal[i]);
    const double weighted = scales.weight[i] * at.residual[i];
    fit.norm += weighted * weighted;
  }
  return fit.defined ? fit : Fit{.defined = false};
}

Fit combined(Fit fit, const Fit& other) {
  if (!fit.defined || !other.defined) return {.defined = false};
  fit.norm += other.norm;
  fit.errors.add(other.errors);
  return fit;
}

}  // namespace

Fit scale_block(const Batch& batch, const Box& box, const RowValues& at, Index block,
                Scales& scales, int threads) {
  const Index start = batch.block_start[block], end = batch.block_start[block + 1];
  const auto flags = batch.assigned.begin();
  const auto assigned = static_cast<Index>(std::lower_bound(flags + start, flags + end, 1) - flags);
  const linear::RowPartition partition(start, assigned, threads);
  partition.each_row(
      [&](Index j) { scales.variable[j] = variable_scale(at.point[j], box.nominal[j]); });
  scale_intermediates(batch, at, assigned, end, scales, threads);
  return partition.reduce(
      [&](Index first, Index last) {
        return scale_rows(batch, box, at, first, last, assigned, scales);
      },
      combined);
}

Fit measure_correction(const Batch& batch, const Box& box, std::span<const double> point,
                       std::span<const double> correction, Index block, int threads) {
  const auto measure = [&](Index first, Index last) {
    Fit fit;
    for (Index j = first; j < last; ++j) {
      if (!std::isfinite(correction[j])) return Fit{.defined = false};
      if (batch.assigned[j] == 0) fit.errors.add_variable(point[j], correction[j], box.nominal[j]);
    }
    return fit;
  };
  return linear::RowPartition(batch.block_start[block], batch.block_start[block + 1], threads)
      .reduce(measure, combined);
}

}  // namespace qrcuda
