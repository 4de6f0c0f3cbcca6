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

// Tries one method after another, from `start` and from other starts, until one finds a root that
// is `wanted` or the block has spent `effort`.
std::optional<Root> run_chain(Block& block, const Vector& start, double effort,
                              const std::function<bool(const Vector&)>& wanted);

}  // namespace qrcuda::rescue
