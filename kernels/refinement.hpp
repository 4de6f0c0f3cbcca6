#pragma once

#include <functional>

#include "kernels/probe.hpp"
#include "system/traced.hpp"

namespace qrcuda {

// Iterative refinement of a point that is near a root of one block. Residuals have extended
// precision, and each variable is its own scale, so that a trace of 1e-40 gets its digits. A
// variable that shrinks towards 0 is set to 0, if the rows hold as well there.
class Refinement {
 public:
  // The batch and box must outlive it.
  Refinement(const Batch& batch, const Box& box, Backend& backend, int threads,
             std::span<const double> start, const std::function<bool()>& should_stop);

  // Of the best point that it found.
  std::span<const double> point() const { return point_; }
  std::span<const double> residuals() const { return residuals_; }
  std::span<const double> sizes() const { return sizes_; }
  double terms(Index row) const { return static_cast<double>(rows_[row].size); }
  bool is_indeterminate(Index row) const { return rows_[row].is_indeterminate; }

  // Whether the residuals kept shrinking, step by step, as some variables grew without end.
  bool is_running_off() const { return is_running_off_; }
  // Whether a callback takes part in the row, which then has only the digits that it is given.
  bool has_callback(Index row) const { return has_callback_[row] != 0; }

  // How far errors of `level` times the rows' sizes could move the point.
  struct Spread {
    bool is_confirmed = false;  // By a probe.
    bool is_singular = false;
    Flags is_loose;  // By unknown: whether its leading digits could change.
  };
  Spread find_spread(double level);

  // The rows at any point, with flags for the marked unknowns.
  std::vector<reference::Precise> trace(std::span<const double> point, const Flags& marked) const;

 private:
  using Point = std::vector<reference::Precise>;

  void set_floor(double floor);
  bool follows_traces(const std::function<bool()>& should_stop);
  double size_of_underflow(Index row) const;
  // Returns the worst residual relative to its row's size; infinite if any is undefined.
  double move_to(Point x);
  double move_roughly(Point x);
  bool find_correction();
  Point corrected() const;
  void iterate(const std::function<bool()>& should_stop);
  bool is_on_its_way() const;
  void try_zeros();
  void check_callback_sizes();
  double doubt_of(const Probe& probe) const;

  const Batch& batch_;
  const Box& box_;
  Box own_scales_;
  Linearization linear_;
  Index free_size_;
  Flags has_callback_;
  std::vector<double> start_, point_, residuals_, sizes_;
  Point x_, rows_, best_;
  double floor_ = 1, least_error_ = infinity;
  linear::Quality quality_ = linear::Quality::Singular;
  bool is_running_off_ = false;
};

}  // namespace qrcuda
