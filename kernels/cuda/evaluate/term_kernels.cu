// What lies between and after the generated kernels of a split's terms and rests. It does what
// kernels/cpu/term_kernels.cpp does, in the same order.
#ifndef QRCUDA_TERM_LAYOUT
#include "kernels/cuda/evaluate/term_layout.hpp"
#endif
#ifndef QRCUDA_DEVICE_LANE
#include "codegen/device_lane.cuh"
#endif

using qrcuda::device::Pieces;
using qrcuda::device::Terms;

__device__ inline long long item_of(const Thread& thread) {
  return static_cast<long long>(blockIdx.x) * qrcuda::device::tile_size + thread.item;
}

// Makes the rests' point. The items are the whole point's entries, and then the sums.
extern "C" __global__ void add_up_terms(const Terms split) {
  constexpr double largest = 1.7976931348623157e308;
  const Thread thread(split.whole);
  const Pass &terms = split.terms.pass, &rests = split.rests.pass;
  const long long item = item_of(thread), sum = item - split.point_size;
  if (sum < 0) {
    rests.points[thread.at(rests.point_size, item)] =
        split.whole.points[thread.at(split.whole.point_size, item)];
  }
  if (sum < 0 || sum >= split.sum_count) return;
  const bool with_size = split.whole.sizes != nullptr;
  double value = 0, size = 0;
  for (int term = split.term_start[sum]; term < split.term_start[sum + 1]; ++term) {
    value += terms.residuals[thread.at(terms.row_count, term)];
    if (with_size) size += terms.sizes[thread.at(terms.row_count, term)];
  }
  rests.points[thread.at(rests.point_size, item + sum)] = value;
  rests.points[thread.at(rests.point_size, item + sum + 1)] =
      with_size ? fmin((size - fabs(value)) / 2, largest) : 0;
}

__device__ inline void add_slopes(const Thread& thread, const Pieces& pieces, long long first,
                                  long long last, double factor, const Pass& whole) {
  for (int k = pieces.row_start[first]; k < pieces.row_start[last]; ++k) {
    if (pieces.targets[k] < 0) continue;
    whole.jacobians[thread.at(whole.entry_count, pieces.targets[k])] +=
        factor * pieces.pass.jacobians[thread.at(pieces.pass.entry_count, k)];
  }
}

// The items are the rests. Each thread is the one writer of its row.
extern "C" __global__ void join_terms(const Terms split) {
  const Thread thread(split.whole);
  const Pass &whole = split.whole, &rests = split.rests.pass;
  const long long rest = item_of(thread);
  if (rest >= split.rest_count) return;
  const int row = split.rows[rest];
  if (whole.active[whole.block_of_row[row]] == 0) return;
  const long long from = thread.at(rests.row_count, rest), to = thread.at(whole.row_count, row);
  whole.residuals[to] = rests.residuals[from];
  if (split.assigns != 0)
    whole.points[thread.at(whole.point_size, row)] = rests.points[thread.at(rests.point_size, row)];
  if (whole.sizes != nullptr) whole.sizes[to] = rests.sizes[from];
  if (whole.jacobians == nullptr) return;
  for (int k = split.row_start[row]; k < split.row_start[row + 1]; ++k)
    whole.jacobians[thread.at(whole.entry_count, k)] = 0;
  add_slopes(thread, split.rests, rest, rest + 1, 1, whole);
  for (int sum = split.sum_start[rest]; sum < split.sum_start[rest + 1]; ++sum) {
    const double factor = rests.jacobians[thread.at(rests.entry_count, split.slope_in_sum[sum])];
    // In a branch that is not taken, the terms may be undefined.
    if (factor != 0)
      add_slopes(thread, split.terms, split.term_start[sum], split.term_start[sum + 1], factor,
                 whole);
  }
}
