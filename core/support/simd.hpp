#pragma once

#include <type_traits>

// One binary runs on any processor, so loops that repay wide vectors are compiled for each width.
namespace qrcuda::simd {

template <int bytes>
using Width = std::integral_constant<int, bytes>;

// Of this processor's vectors.
int widest_bytes();

// For a reduction, which the references of std::max would keep from being vectorised.
inline double greater(double most, double next) { return next > most ? next : most; }

// `flatten` compiles all that `work` calls for the target.
template <class Work>
[[gnu::flatten]] auto on_baseline(const Work& work) {
  return work(Width<16>{});
}

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] auto on_avx2(const Work& work) {
  return work(Width<32>{});
}

template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma")]] auto on_avx512(
    const Work& work) {
  return work(Width<64>{});
}
#endif

// Calls work(width), as compiled for the widest.
template <class Work>
auto at_best_width(const Work& work) {
#ifdef __x86_64__
  if (widest_bytes() == 64) return on_avx512(work);
  if (widest_bytes() == 32) return on_avx2(work);
#endif
  return on_baseline(work);
}

// The same for plain loops, which need not know the width.
template <class Work>
auto vectorised(const Work& work) {
  return at_best_width([&](auto /*width*/) { return work(); });
}

}  // namespace qrcuda::simd
