#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace qrcuda::scenarios {

// What a sweep has cost, summed over its scenarios. One that has converged counts for as long as
// its tile is at work.
struct Work {
  std::int64_t factorizations = 0, residual_passes = 0;
  // On a GPU: what its phases read and write in device memory, with each array counted once, and
  // how long each took. The phases of different streams overlap.
  std::int64_t bytes = 0;
  std::map<std::string, double> seconds;

  Work& operator+=(const Work& other) {
    factorizations += other.factorizations;
    residual_passes += other.residual_passes;
    bytes += other.bytes;
    for (const auto& [phase, own] : other.seconds) seconds[phase] += own;
    return *this;
  }
};

}  // namespace qrcuda::scenarios
