#pragma once

#include "tests/cuda/stand_in/thread.hpp"

namespace stand_in {

// Runs a launch, one thread at a time. Blocks go backwards, to expose any reliance on their order.
void run_grid(const Kernel& kernel, Thread& state, Position blocks, unsigned threads,
              const void* argument);

// Ends the process: the code under test has broken a rule of CUDA.
[[noreturn]] void violation(const char* rule);

}  // namespace stand_in
