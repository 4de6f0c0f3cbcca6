#pragma once

#include "tests/kernels/cuda/stand_in/thread.hpp"

namespace stand_in {

// Runs a launch, one thread at a time. The blocks, and a block's threads from one barrier to the
// next, go in an order that is shuffled from $STAND_IN_SEED. Shared memory starts as NaN.
void run_grid(const Kernel& kernel, Thread& state, Position blocks, unsigned threads,
              const void* argument);

// Ends the process: the code under test has broken a rule of CUDA.
[[noreturn]] void violation(const char* rule);

}  // namespace stand_in
