#include "kernels/scaling.hpp"

#include "kernels/linear/stretches.hpp"

namespace qrcuda {
namespace {

double size_with_intermediates(const Batch& batch, const RowValues& at, const Scales& scales,
                               Index row) {
  double size = at.size[row];
  for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
    const Index j = batch.columns[k];
    if (j != row && j < batch.size() && batch.assigned[j] != 0 && scales.jacobian[k] != 0) {
      size += std::fabs(scales.jacobian[k]) * scales.size[j];
    }
  }
  return size;
}

// An intermediate's scale is its response to the scales of what it is made from.
void scale_intermediate(const Batch& batch, const RowValues& at, Index row, Scales& scales) {
  scales.variable[row] = 0;
  double row_norm = row_norm_of(batch, scales, row);
  // Undefined is no fault yet: it may be used only in a branch that is not taken.
  if (!std::isfinite(at.point[row])) {
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      scales.jacobian[k] = batch.columns[k] == row ? 1 : 0;
    }
    row_norm = 0;
  }
  scales.variable[row] = row_norm;
  scales.weight[row] = intermediate_weight(row_norm);
  scales.size[row] =
      std::isfinite(at.point[row]) ? size_with_intermediates(batch, at, scales, row) : 0;
}

void copy_slopes(const Batch& batch, const RowValues& at, Index first, Index last, Scales& scales) {
  std::copy(at.jacobian.begin() + batch.row_start[first],
            at.jacobian.begin() + batch.row_start[last],
            scales.jacobian.begin() + batch.row_start[first]);
}

Fit scale_rows(const Batch& batch, const Box& box, const RowValues& at, Index first, Index last,
               bool has_intermediates, Scales& scales) {
  copy_slopes(batch, at, first, last, scales);
  Fit fit;
  for (Index i = first; i < last; ++i) {
    const double row_norm = row_norm_of(batch, scales, i);
    if (!std::isfinite(row_norm) || !std::isfinite(at.residual[i])) return {.defined = false};
    const double size = scales.size[i] =
        has_intermediates ? size_with_intermediates(batch, at, scales, i) : at.size[i];
    fit.errors.add_row(at.residual[i], size, row_norm, box.row_nominal[i]);
    scales.weight[i] = row_weight(row_norm, size, box.row_nominal[i]);
    const double weighted = scales.weight[i] * at.residual[i];
    fit.norm += weighted * weighted;
  }
  return fit;
}

Fit combined(Fit fit, const Fit& other) {
  if (!fit.defined || !other.defined) return {.defined = false};
  fit.norm += other.norm;
  fit.errors.add(other.errors);
  return fit;
}

}  // namespace

double row_norm_of(const Batch& batch, const Scales& scales, Index row) {
  double row_norm = 0;
  for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
    row_norm += std::fabs(scales.jacobian[k]) * scales.variable[batch.columns[k]];
  }
  return row_norm;
}

Fit scale_block(const Batch& batch, const Box& box, const RowValues& at, Index block,
                Scales& scales, int threads) {
  const Index start = batch.block_start[block], end = batch.block_start[block + 1];
  const auto flags = batch.assigned.begin();
  const auto assigned = static_cast<Index>(std::lower_bound(flags + start, flags + end, 1) - flags);
  const linear::Stretches stretches(start, assigned, threads);
  stretches.each_row(
      [&](Index j) { scales.variable[j] = variable_scale(at.point[j], box.nominal[j]); });
  copy_slopes(batch, at, assigned, end, scales);
  for (Index j = assigned; j < end; ++j) scale_intermediate(batch, at, j, scales);
  return stretches.reduce(
      [&](Index first, Index last) {
        return scale_rows(batch, box, at, first, last, assigned < end, scales);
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
  return linear::Stretches(batch.block_start[block], batch.block_start[block + 1], threads)
      .reduce(measure, combined);
}

}  // namespace qrcuda
