#pragma once

#include <functional>
#include <optional>
#include <string>

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

struct Root {
  Vector x;
  std::string method;
  bool is_rank_deficient = false;
};

enum class Aim {
  FirstRoot,        // Nothing has been tried.
  AnyRoot,          // Newton's method has failed.
  AnyRootNearby,    // It has failed after a leap, so short steps are tried first.
  NearRoot,         // It has leapt, and perhaps past a root that short steps would find.
  RootWithFactors,  // In which the factors that the block is to avoid do not vanish.
  AnotherRoot,      // Than those that the block is to avoid.
};

// Tries one method after another, from `start` and from other starts, until one finds a root that
// is `wanted` or the block has spent `effort`.
std::optional<Root> run_chain(Block& block, Aim aim, const Vector& start, double effort,
                              const std::function<bool(const Root&)>& wanted);

}  // namespace qrcuda::rescue
