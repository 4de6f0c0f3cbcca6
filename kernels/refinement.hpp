#pragma once

#include <functional>
#include <optional>

#include "kernels/balls/balls.hpp"
#include "kernels/linearization.hpp"

namespace qrcuda {

// For ball arithmetic, which takes microseconds for each entry.
inline bool is_large(const Batch& batch) { return batch.entry_count() > 300; }

// Newton's method on one block, with residuals from ball arithmetic and unknowns of 32 digits. At a
// root, even a multiple one, the point stays put and the residuals go on falling. On an asymptote
// it keeps moving. At a jump, a hole or a contradiction the residuals stay.
class Refinement {
 public:
  enum class Ending {
    Converged,  // The rows hold to 27 digits of the unknowns.
    Closing,    // The steps ran out while they were still shrinking.
    Stalled,
    Moving,
  };

  // The linearization is left at the best point. A row with a callback has only the digits that it
  // is given, and need only hold within the tolerance.
  Refinement(Linearization& linear, const Box& box, double tolerance,
             std::function<bool()> should_stop);

  Ending run(std::span<const double> start);

  std::span<const double> point() const { return x_.values; }
  int steps() const { return steps_; }
  bool is_defined() const { return error_ < infinity; }
  bool is_exact(Index row) const { return rows_[row].is_exact_zero(); }
  // Whether an unknown was still on its way when the steps ended.
  bool was_moving(Index j) const { return was_moving_[j] != 0; }

  // Whether no row has a pole, a hole or a jump within this part of its inputs.
  bool is_continuous(double blur) const;
  // Whether each row may be 0 within that and the next steps, and is continuous on the way.
  bool may_reach_zero(double blur);
  // Whether errors of `level` in the constants and known values account for the residuals.
  bool holds_within(double level);
  // Whether each residual is this small beside what the last digits of its unknowns could do.
  bool is_within_rounding(double level) const;

 private:
  struct Point {
    std::vector<double> values, tails;

    bool operator==(const Point&) const = default;
  };

  balls::Request request() const { return {x_.values, x_.tails, precision_}; }
  void move_to(Point x);
  void enclose_rows();
  void sharpen_slopes();
  void weigh_rows();
  double find_open_rows();
  std::vector<double> residuals() const;
  std::vector<double> find_disagreement();
  double reach_of(Index row, double relative) const;
  double resolution_of(Index row) const;
  double callback_size(Index row) const;
  bool find_correction();
  bool has_outrun_slopes();
  std::optional<Point> corrected(double factor) const;
  bool has_gained(std::vector<double>& least) const;
  Ending iterate(Point start);
  Point without_noise() const;
  bool may_be_zero(Index j, double part_of_nominal) const;
  void try_round_numbers();
  bool leads_to_edge(std::vector<double> radii) const;

  Linearization& linear_;
  const Batch& batch_;
  const Box& box_;
  double tolerance_;
  std::function<bool()> should_stop_;
  Index free_size_;
  Flags has_callback_, was_moving_;
  std::vector<double> start_, responses_;
  int precision_ = 192, steps_ = 0;
  Point x_, best_, enclosed_at_;
  std::vector<balls::Enclosure> rows_;
  Flags is_open_, is_slow_;  // By row: whether it does not hold yet, and ever needed better slopes.
  // The worst residual of an open row, relative to its size; infinite if any is undefined.
  double error_ = infinity, least_error_ = infinity;
  linear::Quality quality_ = linear::Quality::Singular;
};

}  // namespace qrcuda
