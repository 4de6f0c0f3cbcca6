#pragma once

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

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

Triviality find_triviality(Block& block, const Vector& start, const Vector& root, bool is_singular);

}  // namespace qrcuda::rescue
