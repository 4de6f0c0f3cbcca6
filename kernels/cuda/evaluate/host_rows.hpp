#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/cuda/compile/kernels.hpp"

namespace qrcuda::gpu {

// The rows of a batch whose forms have no kernel. The CPU evaluates them while the device is busy
// with the rest. It follows the variables that they read by the device's own rule, so that no
// candidate has to cross the bus.
class HostRows {
 public:
  HostRows(const Batch& batch, const Box& box, const Kernels& kernels, cpu::CpuBackend& cpu);

  const std::vector<Index>& rows() const { return rows_; }
  void set_point(std::span<const double> point);

  void linearize(const Flags& active);
  // Writes what linearize() found over these rows' entries.
  void copy_into(const RowOutputs& out) const;

  // `residuals` gets a stretch of rows() for each candidate.
  void evaluate_candidates(const Flags& active, Round round, std::span<const double> direction,
                           std::span<double> residuals);
  void accept(const Flags& active, std::span<const double> direction,
              std::span<const StepChoice> choices);

 private:
  double stepped(Index unknown, int halvings, std::span<const double> direction) const;

  const Batch& batch_;
  const Box& box_;
  std::unique_ptr<RowKernels> kernels_;
  std::vector<Index> rows_, unknowns_;
  std::vector<double> point_, trial_, residual_, trial_residual_, size_, jacobian_;
};

}  // namespace qrcuda::gpu
