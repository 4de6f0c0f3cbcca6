#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/linearization.hpp"

namespace qrcuda {

// Any rows, with the definitions behind them, packed to give slopes for these variables.
std::vector<Batch> pack_for_slopes(const System& system, std::span<const Index> rows,
                                   std::span<const Index> variables);

// Any equations at a point, in the model's own variables, fixed or not: a column is a variable's
// number, and the intermediates are eliminated.
class ModelJacobian {
 public:
  ModelJacobian(const System& system, std::span<const Index> equations,
                std::span<const double> values, cpu::CpuBackend& cpu);

  std::vector<double> residuals, sizes;
  linear::Matrix matrix;

 private:
  void add_rows(const Linearization& linear);
};

}  // namespace qrcuda
