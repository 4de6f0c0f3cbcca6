#pragma once

#include <optional>

#include "solver/continuation/curve.hpp"
#include "solver/newton/convergence.hpp"

namespace qrcuda::continuation {

// A point on a curve.
struct Point {
  double t() const { return y.back(); }

  Vector y;
  Vector tangent;    // In the direction of travel, and of any length.
  int sign = 0;      // Of the determinant.
  double error = 0;  // About how far it is from the curve.
};

// A variable whose bound kept a correction from the curve.
struct Blocker {
  Index variable;
  double bound, wanted;
};

// Brings predicted points back to a curve. Lengths are in the maximum norm, so that a few variables
// which turn among thousands that do not still count in full. In that norm, the plane across the
// tangent is the one in which its largest coordinate is held (Rheinboldt's local parameter).
class Corrector {
 public:
  Corrector(Curve& curve, const Vector& start);

  double norm(const Vector& move) const;
  // The coordinate in which a move is largest.
  Index leader(const Vector& move) const;
  double scale(Index j) const { return scale_[j]; }
  // How far the unknowns move along the whole path, as far as is known, from 0.001 to 1. The
  // parameter's range counts as that far, so that a short line is followed like a long one.
  double extent() const { return extent_; }
  void note_extent(double extent);
  void note_reached(const Vector& y);

  // `y + length * direction`, within the bounds.
  Vector moved(Vector y, const Vector& direction, double length) const;

  struct Limits {
    double length;     // Of the step, which sets the accuracy.
    double deviation;  // The most that the first correction may be.
    double contraction = trusted_contraction;
    // Each corner that an iterate crosses starts the contraction anew.
    bool minds_corners = false;
    double last_t = infinity;  // Before the step, if t is to be accurate beside its own change.
  };
  struct Result {
    std::optional<Point> point;  // Its tangent has the held coordinate of the direction.
    double strain = 0;  // The part of the limits that was used; it grows as the length does.
    std::optional<Blocker> blocker;
  };
  Result correct(Vector y, const Vector& direction, Index held, Limits limits);

 private:
  std::optional<Blocker> find_blocker(const Vector& y, const Vector& correction) const;

  Curve& curve_;
  const Box& box_;
  Index size_;  // Without t.
  Vector start_, scale_;
  double extent_ = 0, t_range_ = 1;
  Curve::Linear linear_;
};

}  // namespace qrcuda::continuation
