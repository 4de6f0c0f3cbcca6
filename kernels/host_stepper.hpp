#pragma once

#include "kernels/linear/solver_pool.hpp"
#include "kernels/stepper.hpp"

namespace qrcuda {

// Scales and solves the blocks of a batch that has been linearized into host memory.
class HostDirections {
 public:
  HostDirections(const Batch& batch, const Box& box, linear::Method method);

  // If the batch is one sparse block.
  void borrow_solver(linear::SolverPool& pool);
  // Threads may work on different blocks.
  Direction find(const Linearization& at, Index block);
  std::span<const double> direction() const { return direction_; }
  std::span<const double> weights() const { return scales_.weight; }

  // Those since the last call of forget_counts().
  void count_factorizations(std::map<std::string, long>& counts) const;
  void forget_counts();

 private:
  linear::LinearSolver& solver_of(Index block);
  double linear_norm(const Linearization& at, Index block) const;

  const Batch& batch_;
  const Box& box_;
  linear::Method method_;
  std::vector<std::shared_ptr<linear::LinearSolver>> solvers_;
  Scales scales_;
  std::vector<double> direction_;
  std::vector<double> last_correction_;  // By block.
};

// Evaluates on `backend`, and does the rest on the CPU. The batch and box must outlive it.
std::unique_ptr<Stepper> make_host_stepper(const Batch& batch, const Box& box, Backend& backend,
                                           const Stepping& stepping,
                                           linear::SolverPool* pool = nullptr);

}  // namespace qrcuda
