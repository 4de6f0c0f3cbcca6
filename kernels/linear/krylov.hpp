#pragma once

#include "kernels/linear/multigrid.hpp"

namespace qrcuda::linear {

// BiCGStab with a multigrid preconditioner, for a mesh so wide that its factors would fill in.
class Krylov {
 public:
  static constexpr Index least_rows = 3000;

  // The matrix is the model's own, with each row multiplied by its scale. Both must outlive the
  // result, which is null unless the matrix looks like diffusion on such a mesh.
  static std::unique_ptr<Krylov> make(const Matrix& matrix, const std::vector<double>& row_scale);
  Krylov(const Matrix& matrix, const std::vector<double>& row_scale, std::vector<Index> rows,
         std::vector<Index> columns);

  // Until the largest remainder is `reduction` times the right side's. False if it stalls.
  bool solve(std::span<const double> right_side, std::span<double> solution, double reduction,
             int threads);

 private:
  bool build();
  Matrix with_diagonal_first();
  void precondition(std::span<const double> remainder, std::span<double> correction);
  double dot(std::span<const double> a, std::span<const double> b) const;
  // Returns the cycles that it took for each digit, or infinity if it stalled.
  double iterate(std::span<const double> right_side, std::span<double> solution, double reduction);

  const Matrix& matrix_;
  const std::vector<double>& row_scale_;
  // The dominant entries, in the multigrid's order, in which neighbours are near each other.
  std::vector<Index> rows_, columns_;
  std::vector<double> inverse_diagonal_;  // In that order, and of the model's own rows.
  bool is_in_order_;                      // The columns.
  int threads_ = 1;
  bool is_symmetric_ = false;
  Multigrid::Prolongation prolongation_ = Multigrid::Prolongation::Smoothed;
  std::unique_ptr<Multigrid> multigrid_;
  double fresh_pace_ = 0;  // The cycles for each digit, when the multigrid was built.
  std::vector<double> remainder_, direction_, step_, image_, other_image_;
  std::vector<double> ordered_remainder_, ordered_step_;
};

}  // namespace qrcuda::linear
