#pragma once

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {

// Algebraic multigrid by smoothed aggregation (Vanek, Mandel and Brezina), for a matrix like that
// of diffusion: each row has a positive diagonal that about balances its negative neighbours.
class Multigrid {
 public:
  // Smoothing the prolongation suits diffusion. With strong convection it spoils the coarse rows.
  enum class Prolongation { Smoothed, Plain };

  // Null if the matrix turns out not to be of that kind. Each row's diagonal must come first.
  static std::unique_ptr<Multigrid> make(Matrix matrix, Prolongation kind, int threads);

  // One V-cycle from 0, which is an approximate solve. Each row of the right side is over its
  // diagonal.
  void apply(std::span<const double> right_side, std::span<double> solution, int threads) {
    cycle(0, right_side, solution, threads);
  }

 private:
  // A cycle is bound by memory, and needs few digits.
  struct ShortRows {
    ShortRows() = default;
    explicit ShortRows(const Matrix& matrix);
    void add(Index column, double value) { entries.push_back({column, static_cast<float>(value)}); }
    void end_row() { start.push_back(static_cast<Index>(entries.size())); }
    // Entry by entry, so that a sweep waits for its last result only at the end of the next row.
    double plus(double sum, Index row, std::span<const double> x) const {
      for (Index k = start[row]; k < start[row + 1]; ++k)
        sum += entries[k].value * x[entries[k].column];
      return sum;
    }

    struct Entry {
      Index column;
      float value;
    };
    std::vector<Index> start{0};
    std::vector<Entry> entries;
  };

  struct Level {
    // Takes its matrix, and returns the next level's.
    Matrix coarsen(Matrix a, double damping, int threads);
    void split(const Matrix& a);

    // The rows over their negated diagonals: within each one's stretch, and beyond it.
    ShortRows lower, upper, outer;
    ShortRows prolongation, restriction;  // From the next level, and to it.
    std::vector<double> remainder, next_right_side, next_solution;
  };

  void cycle(size_t depth, std::span<const double> right_side, std::span<double> x, int threads);

  std::vector<Level> levels_;
  Matrix coarsest_;
  std::unique_ptr<Factorization> coarsest_lu_;
};

}  // namespace qrcuda::linear
