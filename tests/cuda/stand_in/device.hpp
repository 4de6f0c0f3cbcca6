#pragma once

// Put in front of CUDA source, this makes it compile for the host.

#include <cmath>

#include "tests/cuda/stand_in/thread.hpp"

using std::fabs, std::fma, std::fmin, std::ldexp;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// misc-definitions-in-headers)
#define __device__
#define __global__
#define __launch_bounds__(threads)
#define __shared__ static
#define threadIdx stand_in_thread.thread
#define blockIdx stand_in_thread.block

extern "C" {
stand_in::Thread stand_in_thread;
}

inline void __syncthreads() { stand_in_thread.barrier(); }

inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// misc-definitions-in-headers)

template <class Argument, void (*kernel)(Argument)>
constexpr stand_in::Kernel describe_kernel() {
  return {[](const void* argument) { kernel(*static_cast<const Argument*>(argument)); },
          sizeof(Argument)};
}
