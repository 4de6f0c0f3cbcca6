#pragma once

#include <functional>

#include "kernels/cpu/tape_cache.hpp"
#include "kernels/host_evaluator.hpp"
#include "kernels/linear/solver_pool.hpp"

namespace qrcuda::cpu {

// Runs tapes over tiles of instances, with SIMD and threads.
class CpuBackend : public Backend {
 public:
  CpuBackend(const System& system, int threads) : tapes_(system), threads_(threads) {}

  std::unique_ptr<Evaluator> make_evaluator(const Batch& batch, const Box& box,
                                            int most_candidates) override;
  // For the groups that `wanted` accepts, or all.
  std::unique_ptr<RowKernels> make_kernels(const Batch& batch,
                                           const std::function<bool(const Group&)>& wanted = {});

  void set_threads(int threads) { threads_ = threads; }
  TapeCache& tapes() { return tapes_; }
  linear::SolverPool& solvers() { return solvers_; }

 private:
  linear::SolverPool solvers_;
  TapeCache tapes_;
  int threads_;
};

}  // namespace qrcuda::cpu
