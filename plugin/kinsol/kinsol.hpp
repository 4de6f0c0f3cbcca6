#pragma once

#include "kernels/cpu/backend.hpp"
#include "solver/newton/workspace.hpp"

namespace qrcuda::plugin {

struct KinsolResult {
  Status status;
  std::string verdict;  // In KINSOL's words.
  long iterations = 0;
  long factorizations = 0;
  double seconds = 0;
  double evaluate_seconds = 0;
};

// Moves `point` towards a root of a batch that is one block.
KinsolResult run_kinsol(const Batch& batch, RowKernels& kernels, std::vector<double>& point,
                        Workspace& work);

}  // namespace qrcuda::plugin
