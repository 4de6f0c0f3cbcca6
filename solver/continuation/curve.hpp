#pragma once

#include <vector>

#include "core/system/pieces.hpp"
#include "kernels/evaluator.hpp"

namespace qrcuda::continuation {

// A point of a curve, or a direction: the unknowns x, and last the parameter t.
using Vector = std::vector<double>;

// The solutions of H(x, t) = 0, where H has as many rows as x has unknowns.
class Curve {
 public:
  struct Linear {
    Vector correction;  // Newton's, with t held.
    Vector slope;       // The derivative for t, whose own entry is 1.
    int sign = 0;       // Of the determinant of dH/dx; 0 if it is not known.
  };

  virtual ~Curve() = default;

  // Of the unknowns.
  virtual const Box& box() const = 0;
  // Fills in vectors that have the point's size. False where H is undefined or dH/dx is singular.
  virtual bool linearize(const Vector& point, Linear& linear) = 0;
  virtual bool may_go_on() const = 0;

  // Empty if H has no corners, or they are not known.
  virtual Pieces pieces(const Vector& /*point*/) { return {}; }
  // The unknowns that have washed out, if this is a trivial root.
  virtual std::vector<Index> washed_out(const Vector& /*point*/) { return {}; }
  // At a branch point, which was linearized last: the null vector of dH/dx. It points to the side
  // that is preferred.
  virtual Vector null_vector(const Vector& /*point*/) { return {}; }
};

}  // namespace qrcuda::continuation
