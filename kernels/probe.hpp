#pragma once

#include "core/support/function_ref.hpp"
#include "kernels/linear/row_partition.hpp"
#include "kernels/linearization.hpp"
#include "kernels/probe_rules.hpp"

namespace qrcuda {

// The test of probe_rules.hpp, for blocks whose Newton correction is in `linear.direction`.
class Probe {
 public:
  Probe(const Linearization& linear, double level);

  void aim(Index block, std::span<const double> residuals);
  // Moves a block's unknowns from the linearization's point to the probe's.
  void place(Index block, std::span<double> point) const;
  // From the probe's point, with its intermediates, and the residuals there.
  double error_ratio(Index block, std::span<const double> point, std::span<const double> found);

  std::vector<double> targets;
  std::vector<double> shift;  // The caller solves J shift = targets.

 private:
  // A variable's way to the probe, beyond its correction and its shift.
  struct Way {
    double push = 0, move = 0;
  };

  linear::RowPartition free_rows(Index block) const;
  template <class Grade>
  double worst_grade(Index block, const Grade& grade) const;
  double worst_residual(Index block) const;  // Before the correction, relative to its row's size.
  // Whether this probe needs rows that hold to their rounding, and they do not yet.
  bool is_early(Index block, double strict) const;
  double worst_miss(Index block, std::span<const double> found) const;
  double follow_ways(Index block, std::span<const double> point, std::span<const double> found);
  Way way_of(Index j, double place) const;
  double error_ratio(Index first, Index last, std::span<const double> point,
                     std::span<const double> found) const;

  const Linearization& linear_;
  double level_;
  std::vector<Way> ways_;
};

// All of it. `solve` fills in the shift of the active blocks.
void probe_blocks(Linearization& linear, const Flags& active, double level,
                  FunctionRef<void(Probe&)> solve, std::span<double> error_ratios);
// With the linearization's own factors.
void probe_blocks(Linearization& linear, const Flags& active, double level,
                  std::span<double> error_ratios);

}  // namespace qrcuda
