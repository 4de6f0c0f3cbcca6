#pragma once

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {

// Algebraic multigrid by smoothed aggregation (Vanek, Mandel and Brezina), for a matrix like that
// of diffusion: each row has a positive diagonal that about balances its negative neighbours.
class Multigrid {
 public:
  // Null if the matrix turns out not to be of that kind. Each row's diagonal must come first.
  static std::unique_ptr<Multigrid> make(Matrix matrix);

  // One V-cycle from 0, which is an approximate solve.
  void apply(std::span<const double> right_side, std::span<double> solution) {
    cycle(0, right_side, solution);
  }

 private:
  struct Level {
    Matrix matrix;
    std::vector<double> inverse_diagonal;
    Matrix prolongation;  // From the next level.
    std::vector<double> next_right_side, next_solution;
  };

  void cycle(size_t depth, std::span<const double> right_side, std::span<double> solution);

  std::vector<Level> levels_;
  Matrix coarsest_;
  std::unique_ptr<Factorization> coarsest_lu_;
};

}  // namespace qrcuda::linear
