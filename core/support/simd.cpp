#include "core/support/simd.hpp"

#ifdef __x86_64__
// It is written for C.
#define _Bool bool  // NOLINT(bugprone-reserved-identifier)
#include <sys/platform/x86.h>
#undef _Bool
#endif

namespace qrcuda::simd {

// From glibc, which has asked already: in a virtual machine, asking takes as long as a small solve.
int widest_bytes() {
#ifdef __x86_64__
  static const int bytes = CPU_FEATURE_ACTIVE(AVX512DQ)                          ? 64
                           : CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) ? 32
                                                                                 : 16;
  return bytes;
#else
  return 16;
#endif
}

}  // namespace qrcuda::simd
