#include "kernels/scaling.hpp"

namespace qrcuda {
namespace {

double size_with_intermediates(const Batch& batch, const RowValues& at, const Scales& scales,
                               Index row) {
  double size = at.size[row];
  if (batch.assigned[batch.block_start[batch.block_of[row] + 1] - 1] == 0) return size;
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

}  // namespace

double row_norm_of(const Batch& batch, const Scales& scales, Index row) {
  double row_norm = 0;
  for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
    row_norm += std::fabs(scales.jacobian[k]) * scales.variable[batch.columns[k]];
  }
  return row_norm;
}

Fit scale_block(const Batch& batch, const Box& box, const RowValues& at, Index block,
                Scales& scales) {
  const Index first = batch.block_start[block];
  const Index last = batch.block_start[block + 1];
  std::copy(at.jacobian.begin() + batch.row_start[first],
            at.jacobian.begin() + batch.row_start[last],
            scales.jacobian.begin() + batch.row_start[first]);
  Fit fit;
  for (Index j = first; j < last; ++j) {
    if (batch.assigned[j] != 0) {
      scale_intermediate(batch, at, j, scales);
    } else {
      scales.variable[j] = variable_scale(at.point[j], box.nominal[j]);
    }
  }
  for (Index i = first; i < last && batch.assigned[i] == 0; ++i) {
    const double row_norm = row_norm_of(batch, scales, i);
    if (!std::isfinite(row_norm) || !std::isfinite(at.residual[i])) return {.defined = false};
    const double size = scales.size[i] = size_with_intermediates(batch, at, scales, i);
    fit.errors.add_row(at.residual[i], size, row_norm, box.row_nominal[i]);
    scales.weight[i] = row_weight(row_norm, size, box.row_nominal[i]);
    const double weighted = scales.weight[i] * at.residual[i];
    fit.norm += weighted * weighted;
  }
  return fit;
}

bool measure_correction(const Batch& batch, const Box& box, std::span<const double> point,
                        std::span<const double> correction, Index block, Errors& errors) {
  for (Index j = batch.block_start[block]; j < batch.block_start[block + 1]; ++j) {
    if (!std::isfinite(correction[j])) return false;
    if (batch.assigned[j] == 0) errors.add_variable(point[j], correction[j], box.nominal[j]);
  }
  return true;
}

}  // namespace qrcuda
