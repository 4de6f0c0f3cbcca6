// The Armijo search on the device, in launch order. Where there is a blockIdx.y, it is the
// candidate. The generated kernels evaluate the candidates between the first two.
#ifndef QRCUDA_SEARCH_LAYOUT
#include "kernels/cuda/newton/search_layout.hpp"
#endif

using qrcuda::device::Search;
using qrcuda::device::search_threads;

__device__ inline long long thread_number() {
  return static_cast<long long>(blockIdx.x) * search_threads + threadIdx.x;
}

extern "C" __global__ void form_candidates(const Search search) {
  const long long j = thread_number();
  if (j >= search.point_size) return;
  double value = search.point[j];
  if (j < search.row_count) {
    if (search.active[search.block_of_row[j]] == 0) return;
    const double length = qrcuda::step_length(search.first_halving + static_cast<int>(blockIdx.y));
    value =
        qrcuda::bounded_step(value, length * search.direction[j], search.lower[j], search.upper[j]);
  }
  search.candidates[blockIdx.y * search.point_size + j] = value;
}

extern "C" __global__ void place_host_rows(const Search search) {
  const long long k = thread_number();
  if (k >= search.host_row_count) return;
  search.residuals[blockIdx.y * search.row_count + search.host_rows[k]] =
      search.host_residuals[blockIdx.y * search.host_row_count + k];
}

// The order of additions is fixed, so a norm is the same in every run. NaN survives a sum.
extern "C" __global__ void reduce_norms(const Search search) {
  __shared__ double sums[search_threads];
  const qrcuda::device::Chunk chunk = search.chunks[blockIdx.x];
  if (search.active[chunk.block] == 0) return;
  const double* residuals = search.residuals + blockIdx.y * search.row_count;
  const int thread = static_cast<int>(threadIdx.x);
  double sum = 0;
  for (int row = chunk.first_row + thread; row < chunk.last_row; row += search_threads) {
    const double scaled = search.weights[row] * residuals[row];
    sum += scaled * scaled;
  }
  sums[thread] = sum;
  for (int stride = search_threads / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (thread < stride) sums[thread] += sums[thread + stride];
  }
  if (thread == 0) search.partial_norms[blockIdx.y * search.chunk_count + blockIdx.x] = sums[0];
}

extern "C" __global__ void pick_candidates(const Search search) {
  const long long block = thread_number();
  if (block >= search.block_count || search.active[block] == 0) return;
  qrcuda::StepChoice choice{-1, 0};
  for (int k = 0; k < search.candidate_count; ++k) {
    qrcuda::StepChoice candidate{search.first_halving + k, 0};
    for (int chunk = search.chunk_start[block]; chunk < search.chunk_start[block + 1]; ++chunk) {
      candidate.norm += search.partial_norms[k * search.chunk_count + chunk];
    }
    if (qrcuda::is_better(candidate, choice, search.goals[block], search.lowest_norm != 0)) {
      choice = candidate;
    }
  }
  search.choices[block] = choice;
}

extern "C" __global__ void accept_candidates(const Search search) {
  const long long j = thread_number();
  if (j >= search.row_count || search.active[search.block_of_row[j]] == 0) return;
  const int halvings = search.choices[search.block_of_row[j]].halvings;
  if (halvings < 0) return;
  search.point[j] = search.candidates[(halvings - search.first_halving) * search.point_size + j];
}
