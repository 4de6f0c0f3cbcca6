#ifndef QRCUDA_TERM_LAYOUT
#define QRCUDA_TERM_LAYOUT

// The argument of term_kernels.cu. The host and the device compile this same text.
#ifndef QRCUDA_DEVICE_LAYOUT
#include "codegen/device_layout.hpp"
#endif

namespace qrcuda::device {

// The terms or the rests of a terms::TermSplit.
struct Pieces {
  Pass pass;
  const int *row_start, *targets;  // For each slope, the whole Jacobian's entry or -1.
};

struct Terms {
  Pass whole;
  Pieces terms, rests;
  const int *row_start, *rows, *sum_start, *term_start, *slope_in_sum;
  int point_size, sum_count, rest_count, assigns;
};

}  // namespace qrcuda::device

#endif
