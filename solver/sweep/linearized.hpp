#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/linear/linear_solver.hpp"
#include "kernels/scaling.hpp"
#include "kernels/scenarios/engine.hpp"

namespace qrcuda::sweep {

// The sweep's batch at one point, on the host: for choosing pivots, and for the derivatives of a
// scenario that was solved alone.
class Linearized {
 public:
  Linearized(const Batch& batch, const Box& box, cpu::CpuBackend& cpu);

  // Returns the point with its derivatives, as a start. They are NaN if the Jacobian is singular.
  std::vector<double> move_to(std::vector<double> point);
  // At the last point; see plan_elimination().
  std::optional<scenarios::Elimination> plan_elimination(const scenarios::Slots& at) const;

 private:
  const Batch& batch_;
  const Box& box_;
  std::unique_ptr<RowKernels> kernels_;
  std::vector<double> residual_, size_, jacobian_;
  Scales scales_;
  bool is_defined_ = false;
  std::vector<Index> entries_;  // The Jacobian's for each of the square part's.
  linear::Matrix square_;
  linear::LinearSolver solver_;
};

}  // namespace qrcuda::sweep
