// Put in front of CUDA source, this makes it compile for the host.

#include <cmath>

#ifndef STAND_IN_THREAD
#include "tests/kernels/cuda/stand_in/thread.hpp"
#endif

using std::copysign, std::fabs, std::fma, std::fmin, std::ldexp, std::sqrt;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// misc-definitions-in-headers)
#define __device__
#define __global__
#define __launch_bounds__(...)
#define __noinline__
#define __shared__ static __attribute__((section("stand_in_shared")))
#define threadIdx stand_in_thread.thread
#define blockIdx stand_in_thread.block

extern "C" {
stand_in::Thread stand_in_thread;
// The linker marks the ends of a section, if there is one.
__attribute__((weak, visibility("hidden"))) extern char __start_stand_in_shared[],
    __stop_stand_in_shared[];
}

inline void __syncthreads() { stand_in_thread.barrier(); }

inline int __syncthreads_or(int holds) {
  static bool any = false;
  any = any || holds != 0;
  __syncthreads();
  const bool result = any;
  __syncthreads();
  any = false;
  __syncthreads();
  return result ? 1 : 0;
}

inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// misc-definitions-in-headers)

template <class Argument, void (*kernel)(Argument)>
constexpr stand_in::Kernel describe_kernel(unsigned most_threads = 1024) {
  return {[](const void* argument) { kernel(*static_cast<const Argument*>(argument)); },
          sizeof(Argument), most_threads, __start_stand_in_shared, __stop_stand_in_shared};
}
