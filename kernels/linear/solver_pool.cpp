#include "kernels/linear/solver_pool.hpp"

#include <algorithm>

#include "support/digest.hpp"

namespace qrcuda::linear {

std::shared_ptr<LinearSolver> SolverPool::solver_for(std::span<const Index> row_start,
                                                     std::span<const Index> columns,
                                                     Method method) {
  const size_t hash = quick_hash(std::as_bytes(columns));
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<LinearSolver>& entry = in_use_[{hash, method}];
  std::shared_ptr<LinearSolver> solver = entry.lock();
  if (!solver || !std::ranges::equal(solver->matrix().row_start, row_start) ||
      !std::ranges::equal(solver->matrix().columns, columns)) {
    entry = solver = std::make_shared<LinearSolver>(row_start, columns, 0, method);
  }
  return solver;
}

}  // namespace qrcuda::linear
