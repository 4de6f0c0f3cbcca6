#ifndef QRCUDA_SEARCH_LAYOUT
#define QRCUDA_SEARCH_LAYOUT

// The argument of the line search's kernels. The host and the device compile this same text.
#ifndef QRCUDA_STEP_RULES
#include "kernels/step_rules.hpp"
#endif

namespace qrcuda::device {

constexpr int search_threads = 128;

// Rows of one block whose squares one thread block adds up.
struct Chunk {
  int block, first_row, last_row;
};

struct Search {
  // By unknown or row; the point goes on with the known values.
  double* point;
  const double *direction, *lower, *upper, *weights;
  const int* block_of_row;
  // By block.
  const unsigned char* active;
  const StepGoal* goals;
  StepChoice* choices;
  const int* chunk_start;
  const Chunk* chunks;
  // The rows that the CPU evaluates.
  const int* host_rows;
  // One stretch per candidate.
  double *candidates, *residuals, *partial_norms;
  const double* host_residuals;

  long long point_size, row_count, chunk_count, host_row_count;
  int block_count;
  int first_halving, candidate_count, lowest_norm;
};

}  // namespace qrcuda::device

#endif
