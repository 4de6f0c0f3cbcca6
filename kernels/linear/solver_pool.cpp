#include "kernels/linear/solver_pool.hpp"

#include "core/support/digest.hpp"

namespace qrcuda::linear {

std::shared_ptr<LinearSolver> SolverPool::solver_for(std::span<const Index> row_start,
                                                     std::span<const Index> columns, Index first,
                                                     Method method) {
  Matrix pattern = diagonal_block(row_start, columns, first);
  const size_t hash = quick_hash(std::as_bytes(std::span(pattern.columns)));
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<LinearSolver>& entry = in_use_[{hash, method}];
  std::shared_ptr<LinearSolver> solver = entry.lock();
  if (!solver || solver->matrix().row_start != pattern.row_start ||
      solver->matrix().columns != pattern.columns) {
    entry = solver = std::make_shared<LinearSolver>(std::move(pattern), method);
  }
  return solver;
}

}  // namespace qrcuda::linear
