#include "kernels/scaling.hpp"

#include "kernels/linear/factorization.hpp"
#include "kernels/linear/row_partition.hpp"

namespace qrcuda {
namespace {

// A row's response to the scales of its unknowns, and its size with what its intermediates bring.
struct Measures {
  double row_norm, size;
};

// Only the columns from `assigned` on can be intermediates.
[[gnu::always_inline]] inline Measures measure_row(const Batch& batch, const RowValues& at,
                                                   Index row, Index assigned,
                                                   const Scales& scales) {
  Measures sum{0, at.size[row]};
  for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
    const Index j = batch.columns[k];
    const double slope = at.jacobian[k];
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
      at.jacobian[k] = batch.columns[k] == row ? 1 : 0;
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

// Turns the rows' norms, which stand in for their weights, into those.
Fit weigh_rows(const double* residual, const double* size, const double* nominal, double* weight,
               Index first, Index last) {
  double worst = 0, strict = 0, norm = 0, undefined = 0;
#pragma omp simd reduction(max : worst, strict) reduction(+ : norm, undefined)
  for (Index i = first; i < last; ++i) {
    const double row_norm = weight[i];
    worst = simd::greater(worst, Errors::of_row(residual[i], size[i], row_norm, nominal[i]));
    strict = simd::greater(strict, relative_error(residual[i], size[i]));
    weight[i] = row_weight(row_norm, size[i], nominal[i]);
    norm += weight[i] * residual[i] * (weight[i] * residual[i]);
    undefined += 0 * row_norm + 0 * residual[i];
  }
  if (undefined != 0) return {.defined = false};
  return {.norm = norm, .errors = {.residual = worst, .strict = strict}};
}

Fit scale_rows(const Batch& batch, const Box& box, const RowValues& at, Index first, Index last,
               Index assigned, Scales& scales) {
  for (Index i = first; i < last; ++i) {
    const auto [row_norm, size] = measure_row(batch, at, i, assigned, scales);
    scales.weight[i] = row_norm;
    scales.size[i] = size;
  }
  return simd::vectorised([&] {
    return weigh_rows(at.residual.data(), scales.size.data(), box.row_nominal.data(),
                      scales.weight.data(), first, last);
  });
}

Fit measure_steps(const double* point, const double* step, const double* nominal, Index first,
                  Index last) {
  double correction = 0, unsettled = 0;
#pragma omp simd reduction(max : correction, unsettled)
  for (Index j = first; j < last; ++j) {
    correction = simd::greater(correction, Errors::of_step(point[j], step[j], nominal[j]));
    unsettled = simd::greater(unsettled, unsettled_change(point[j], step[j], nominal[j]));
  }
  return {.errors = {.correction = correction, .unsettled = unsettled}};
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
  const Index assigned = batch.free_end(block), end = batch.block_start[block + 1];
  const linear::RowPartition partition(batch.block_start[block], assigned, threads);
  partition.each_in_vectors(
      [scale = scales.variable.data(), x = at.point.data(), nominal = box.nominal.data()](Index j) {
        scale[j] = variable_scale(x[j], nominal[j]);
      });
  scale_intermediates(batch, at, assigned, end, scales, threads);
  return partition.reduce(
      [&](Index first, Index last) {
        return scale_rows(batch, box, at, first, last, assigned, scales);
      },
      combined);
}

Fit measure_correction(const Batch& batch, const Box& box, std::span<const double> point,
                       std::span<const double> correction, Index block, int threads) {
  const Index start = batch.block_start[block], end = batch.block_start[block + 1];
  if (!std::isfinite(linear::largest_magnitude(correction.subspan(start, end - start))))
    return {.defined = false};
  const auto measure = [&](Index first, Index last) {
    return simd::vectorised([&] {
      return measure_steps(point.data(), correction.data(), box.nominal.data(), first, last);
    });
  };
  return linear::RowPartition(start, batch.free_end(block), threads).reduce(measure, combined);
}

}  // namespace qrcuda
