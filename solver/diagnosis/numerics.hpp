#pragma once

#include "kernels/linearization.hpp"
#include "solver/diagnosis/wording.hpp"

namespace qrcuda::diagnosis {

// What the Jacobians of blocks show at the present point.
class Numerics {
 public:
  void examine(const Linearization& block);
  // Dependent equations, the worst condition estimate, and badly scaled rows and columns.
  std::vector<Finding> findings(const Wording& wording) const;

 private:
  void examine_scales(const Linearization& block);

  std::vector<Index> dependent_, extreme_rows_, weak_columns_;
  double condition_ = 0;
  std::vector<Index> worst_block_;
};

}  // namespace qrcuda::diagnosis
