#pragma once

#include "kernels/cpu/machine.hpp"

namespace qrcuda::cpu {

// A slot's lanes as one number, in vectors as wide as the target's: GCC keeps wider ones in memory.
template <int vector_bytes, int lane_count>
struct Pack {
  static constexpr int lanes = lane_count, size = lanes * 8 / vector_bytes;
  using Vector [[gnu::vector_size(vector_bytes), gnu::may_alias]] = double;

  template <class Part>
  explicit Pack(const Part& part) {
    for (int k = 0; k < size; ++k) parts[k] = part(k);
  }
  // Vector by vector, so that no load has to wait for the pieces of a store.
  Pack(const Pack& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  Pack& operator=(const Pack& other) {
    for (int k = 0; k < size; ++k) parts[k] = other.parts[k];
    return *this;
  }
  ~Pack() = default;

  Pack operator-() const {
    return Pack([&](int k) { return -parts[k]; });
  }
  Pack operator+(const Pack& b) const {
    return Pack([&](int k) { return parts[k] + b.parts[k]; });
  }
  Pack operator-(const Pack& b) const {
    return Pack([&](int k) { return parts[k] - b.parts[k]; });
  }
  Pack operator*(const Pack& b) const {
    return Pack([&](int k) { return parts[k] * b.parts[k]; });
  }
  friend Pack operator*(double a, const Pack& b) {
    return Pack([&](int k) { return a * b.parts[k]; });
  }
  friend Pack operator/(double a, const Pack& b) {
    return Pack([&](int k) { return a / b.parts[k]; });
  }

  Vector parts[size];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the attributes.
};

// `flatten` compiles all that `work` calls for the target. It is shown the target's Pack.
template <int lanes, class Work>
[[gnu::flatten]] void on_baseline(const Work& work) {
  work(static_cast<Pack<16, lanes>*>(nullptr));
}

#ifdef __x86_64__
template <int lanes, class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] void on_avx2(const Work& work) {
  work(static_cast<Pack<32, lanes>*>(nullptr));
}

template <int lanes, class Work>
[[gnu::flatten, gnu::target("avx512f,avx512dq,fma")]] void on_avx512(const Work& work) {
  work(static_cast<Pack<64, lanes>*>(nullptr));
}
#endif

// Wider packs would not fit its registers, and are only for the other targets.
inline constexpr int most_baseline_lanes = 8;

template <int lanes, class Work>
void on_best_target(const Work& work) {
#ifdef __x86_64__
  if (instruction_sets().size() > 2) return on_avx512<lanes>(work);
  if (instruction_sets().size() > 1) return on_avx2<lanes>(work);
#endif
  if constexpr (lanes <= most_baseline_lanes) on_baseline<lanes>(work);
}

}  // namespace qrcuda::cpu
