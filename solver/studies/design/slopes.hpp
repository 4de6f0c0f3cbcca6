#pragma once

#include <list>

#include "kernels/cpu/backend.hpp"
#include "kernels/linearization.hpp"
#include "solver/studies/dense.hpp"

namespace qrcuda::studies {

// Any rows, with the definitions behind them, to be linearized at many points. Rows and columns
// have the System's numbers, and intermediates are columns like any other.
class Slopes {
 public:
  // The slopes are for these variables, of which there must be one.
  Slopes(const System& system, std::span<const Index> rows, std::span<const Index> variables,
         cpu::CpuBackend& cpu);

  // Whether all is finite there. The values are by variable.
  bool move_to(std::span<const double> values);

  std::vector<Index> definitions;  // In order.
  linear::Matrix matrix;           // The other rows are empty.
  Vector residuals, sizes;         // By row.
  Vector point;                    // By column.

 private:
  struct Piece {
    Piece(Batch packed, cpu::CpuBackend& cpu);

    Batch batch;
    Box box;
    Linearization linear;
  };

  std::list<Piece> pieces_;
};

}  // namespace qrcuda::studies
