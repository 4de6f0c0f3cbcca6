#ifndef QRCUDA_STEP_LAYOUT
#define QRCUDA_STEP_LAYOUT

// The arguments of the kernels round a linear solve. The host and the device compile this same
// text.
#ifndef QRCUDA_SEARCH_LAYOUT
#include "kernels/cuda/newton/search_layout.hpp"
#endif

namespace qrcuda::device {

// What is known of a chunk's rows. The first is a sum, and the others are maxima in which NaN wins.
enum Measure {
  Norm,
  WorstResidual,
  WorstCorrection,
  WorstUnsettled,
  StrictResidual,
  LargestRightSide,
  LargestSolution,
  LargestRemainder,
  MeasureCount
};

// The Newton equations, scaled to `matrix * solution = right_side`.
struct Step {
  const double *point, *residual, *size, *jacobian, *nominal, *row_nominal;
  const int *row_start, *columns, *block_of_row;
  const unsigned char* assigned;
  const unsigned char* active;  // By block.
  const int* sorted_source;     // The Jacobian's entry for each of `matrix`, whose rows are sorted.
  const int *column_start, *column_rows, *column_source;
  const Chunk* chunks;
  double *scale, *weight, *whole_size, *row_error, *column_scale, *matrix, *right_side;
  double *solution, *correction, *remainder, *direction, *measures;
  const int* rows;  // Those of this launch, if not all.
  int count;
};

// Blocks of one size, as the dense column-major matrices of cuBLAS.
struct DenseBlocks {
  const int *first_row, *row_start, *columns;
  const double* matrix;
  double *dense, *tau;
  const double* right_side;
  double* solution;
  int size, count;
};

// target[places[k]] = source[k]
struct Move {
  const double* source;
  const int* places;
  double* target;
  int count;
};

}  // namespace qrcuda::device

#endif
