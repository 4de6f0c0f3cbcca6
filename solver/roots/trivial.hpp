#pragma once

#include <cmath>

#include "core/system/structure/batch.hpp"

namespace qrcuda {

// Why a root is unlikely to be the one that was meant.
struct Triviality {
  enum class Kind {
    None,
    // Something that grows in proportion to itself has died out, as bacteria in a tank may.
    Washout,
    // The Jacobian is singular, and variables have met each other or 0, as identical phases do.
    Coincidence,
  };

  explicit operator bool() const { return kind != Kind::None; }

  Kind kind = Kind::None;
  std::vector<Index> variables;  // By the batch's numbers.
  Flags vanished_rows;           // Of a washout.
};

inline bool has_vanished(double start, double value) {
  return start != 0 && std::fabs(value) <= 1e-10 * std::fabs(start);
}

// Of a batch of one block, at two of its points.
Triviality find_triviality(const Batch& batch, std::span<const double> start,
                           std::span<const double> root, bool is_singular, int threads);

}  // namespace qrcuda
