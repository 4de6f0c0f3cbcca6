#pragma once

#include "core/support/simd.hpp"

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

// Shows `work` the Pack of the widest vectors. More than 8 lanes would not fit the baseline's
// registers, and are only for the other targets.
template <int lanes, class Work>
void on_best_target(const Work& work) {
  simd::at_best_width([&]<int bytes>(simd::Width<bytes> /*width*/) {
    if constexpr (bytes > 16 || lanes <= 8) work(static_cast<Pack<bytes, lanes>*>(nullptr));
  });
}

}  // namespace qrcuda::cpu
