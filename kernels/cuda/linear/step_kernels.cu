// Scaling, the checks of a linear solve, and what the libraries leave out. They go by
// step_rules.hpp, as kernels/scaling.cpp does.
#ifndef QRCUDA_STEP_LAYOUT
#include "kernels/cuda/linear/step_layout.hpp"
#endif

using namespace qrcuda;
using namespace qrcuda::device;

__device__ inline int thread_number() {
  return static_cast<int>(blockIdx.x * search_threads + threadIdx.x);
}

// The row of this thread, or -1.
__device__ inline int own_row(const Step& step) {
  const int k = thread_number();
  if (k >= step.count) return -1;
  const int row = step.rows != nullptr ? step.rows[k] : k;
  return step.active[step.block_of_row[row]] != 0 ? row : -1;
}

__device__ inline double row_norm_of(const Step& step, int row) {
  double row_norm = 0;
  for (int k = step.row_start[row]; k < step.row_start[row + 1]; ++k) {
    row_norm += fabs(step.jacobian[k]) * step.scale[step.columns[k]];
  }
  return row_norm;
}

__device__ inline double size_with_intermediates(const Step& step, int row) {
  double size = step.size[row];
  for (int k = step.row_start[row]; k < step.row_start[row + 1]; ++k) {
    const int j = step.columns[k];
    if (j != row && step.assigned[j] != 0) size += fabs(step.jacobian[k]) * step.whole_size[j];
  }
  return size;
}

extern "C" __global__ void scale_variables(const Step step) {
  const int j = own_row(step);
  if (j >= 0)
    step.scale[j] = step.assigned[j] != 0 ? 0 : variable_scale(step.point[j], step.nominal[j]);
}

// Launched stage by stage. An undefined intermediate spoils its block, which the host then takes.
extern "C" __global__ void scale_intermediates(const Step step) {
  const int row = own_row(step);
  if (row < 0) return;
  const double row_norm = row_norm_of(step, row) + 0 * step.point[row];
  step.scale[row] = row_norm;
  step.weight[row] = intermediate_weight(row_norm);
  step.whole_size[row] = size_with_intermediates(step, row);
}

extern "C" __global__ void scale_rows(const Step step) {
  const int row = own_row(step);
  if (row < 0) return;
  step.row_error[row] = 0;
  if (step.assigned[row] == 0) {
    const double row_norm = row_norm_of(step, row);
    const double size = step.whole_size[row] = size_with_intermediates(step, row);
    const double nominal = step.row_nominal[row];
    step.row_error[row] = relative_error(step.residual[row], floored_size(size, row_norm, nominal));
    step.weight[row] = row_weight(row_norm, size, nominal);
  }
  step.right_side[row] = -step.weight[row] * step.residual[row];
}

extern "C" __global__ void scale_columns(const Step step) {
  const int j = own_row(step);
  if (j < 0) return;
  double largest = 0;
  for (int k = step.column_start[j]; k < step.column_start[j + 1]; ++k) {
    largest = worse(largest,
                    fabs(step.jacobian[step.column_source[k]]) * step.weight[step.column_rows[k]]);
  }
  step.column_scale[j] = largest > 1e-300 ? 1 / largest : 1;
}

extern "C" __global__ void scale_entries(const Step step) {
  const int row = own_row(step);
  if (row < 0) return;
  for (int k = step.row_start[row]; k < step.row_start[row + 1]; ++k) {
    const int source = step.sorted_source[k];
    step.matrix[k] =
        step.jacobian[source] * step.weight[row] * step.column_scale[step.columns[source]];
  }
}

// From `correction`, where the host has put it.
extern "C" __global__ void scale_right_side(const Step step) {
  const int row = own_row(step);
  if (row >= 0) step.right_side[row] = step.weight[row] * step.correction[row];
}

extern "C" __global__ void add_correction(const Step step) {
  const int j = own_row(step);
  if (j >= 0) step.solution[j] += step.correction[j];
}

__device__ inline void measure_row(const Step& step, int row, double* own) {
  const double right_side = fabs(step.right_side[row]);
  own[Norm] += right_side * right_side;
  own[WorstResidual] = worse(own[WorstResidual], step.row_error[row]);
  own[LargestRightSide] = worse(own[LargestRightSide], right_side);
  own[LargestSolution] = worse(own[LargestSolution], fabs(step.solution[row]));
  own[LargestRemainder] = worse(own[LargestRemainder], fabs(step.remainder[row]));
  step.direction[row] = step.solution[row] * step.column_scale[row];
  if (step.assigned[row] != 0) return;
  const double change = fabs(step.direction[row]);
  own[WorstCorrection] = worse(own[WorstCorrection], change / step.scale[row]);
  own[WorstUnsettled] =
      worse(own[WorstUnsettled], unsettled_change(step.point[row], change, step.nominal[row]));
  own[StrictResidual] =
      worse(own[StrictResidual], relative_error(step.residual[row], step.whole_size[row]));
}

// Also unscales the solution into the direction. A thread block takes a chunk.
extern "C" __global__ void measure_chunks(const Step step) {
  __shared__ double measures[search_threads][MeasureCount];
  const Chunk chunk = step.chunks[blockIdx.x];
  if (step.active[chunk.block] == 0) return;
  const int thread = static_cast<int>(threadIdx.x);
  double* own = measures[thread];
  for (int m = 0; m < MeasureCount; ++m) own[m] = 0;
  for (int row = chunk.first_row + thread; row < chunk.last_row; row += search_threads) {
    measure_row(step, row, own);
  }
  for (int stride = search_threads / 2; stride > 0; stride /= 2) {
    __syncthreads();
    for (int m = 0; m < MeasureCount && thread < stride; ++m) {
      const double other = measures[thread + stride][m];
      own[m] = m == Norm ? own[m] + other : worse(own[m], other);
    }
  }
  for (int m = 0; m < MeasureCount && thread == 0; ++m) {
    step.measures[static_cast<long long>(blockIdx.x) * MeasureCount + m] = own[m];
  }
}

// A thread takes a row.
extern "C" __global__ void fill_dense(const DenseBlocks blocks) {
  const int n = blocks.size;
  const long long member = thread_number() / n;
  if (member >= blocks.count) return;
  const int first = blocks.first_row[member];
  const int i = thread_number() % n;
  double* a = blocks.dense + member * n * n;
  for (int j = 0; j < n; ++j) a[j * n + i] = 0;
  for (int k = blocks.row_start[first + i]; k < blocks.row_start[first + i + 1]; ++k) {
    a[(blocks.columns[k] - first) * n + i] = blocks.matrix[k];
  }
}

// A thread takes a block, factored as by LAPACK's geqrf. If it lacks rank, the solution is NaN.
extern "C" __global__ void solve_dense(const DenseBlocks blocks) {
  const int n = blocks.size;
  const long long member = thread_number();
  if (member >= blocks.count) return;
  const double* a = blocks.dense + member * n * n;
  double* x = blocks.solution + blocks.first_row[member];
  for (int i = 0; i < n; ++i) x[i] = blocks.right_side[blocks.first_row[member] + i];
  for (int j = 0; j < n; ++j) {
    double product = x[j];
    for (int i = j + 1; i < n; ++i) product += a[j * n + i] * x[i];
    product *= blocks.tau[member * n + j];
    x[j] -= product;
    for (int i = j + 1; i < n; ++i) x[i] -= product * a[j * n + i];
  }
  for (int j = n - 1; j >= 0; --j) {
    // The columns have size 1.
    x[j] = fabs(a[j * n + j]) > 1e-12 ? x[j] / a[j * n + j] : __longlong_as_double(-1LL);
    for (int i = 0; i < j; ++i) x[i] -= x[j] * a[j * n + i];
  }
}

extern "C" __global__ void scatter(const Move move) {
  const int k = thread_number();
  if (k < move.count) move.target[move.places[k]] = move.source[k];
}
