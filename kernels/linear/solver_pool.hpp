#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "kernels/linear/linear_solver.hpp"

namespace qrcuda::linear {

// The time steps of a dynamic model are blocks of one pattern, solved one after another. With one
// solver between them, each starts from the ordering and pivots of the last.
class SolverPool {
 public:
  // The pattern is as a LinearSolver takes it. From any thread; but those who get the same solver
  // must take turns with it.
  std::shared_ptr<LinearSolver> solver_for(std::span<const Index> row_start,
                                           std::span<const Index> columns, Index first,
                                           Method method);

 private:
  std::mutex mutex_;
  std::map<std::pair<size_t, Method>, std::weak_ptr<LinearSolver>> in_use_;  // By hash.
};

}  // namespace qrcuda::linear
