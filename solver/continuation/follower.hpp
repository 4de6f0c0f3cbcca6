#pragma once

#include <functional>

#include "solver/continuation/corrector.hpp"

namespace qrcuda::continuation {

// In the scales of the variables. Between two like points that are further apart, anything may lie.
inline constexpr double longest_step = 0.5;
// Of a line. The determinant would not show two branch points within one step.
inline constexpr double spacing_on_trivial_root = 1.0 / 32;

// What a path met.
enum class End {
  Arrived,   // At t = 1.
  Returned,  // To the lowest t that it may have.
  Fold,
  Bound,
  Infinity,
  Impasse,  // No step is short enough: the equations end, or jump, or are singular.
  GivenUp,
};

struct Obstacle {
  End kind = End::Impasse;
  double t = 0;
  Index variable = -1;  // That met its bound, or grew.
  double bound = 0;
};

struct Path {
  bool has_arrived() const { return end.kind == End::Arrived; }

  Vector y;  // Where it ended.
  Obstacle end;
  Obstacle farthest;  // What it met at its highest t, before any arrival.
  int folds = 0, branch_points = 0;
  int sign = 0;  // Of the determinant at its end.
  bool is_trivial = false;
  // It has missed a way off its trivial root. So `y` is no root, but the model's own start.
  bool is_seeded = false;
};

struct Rules {
  // Without this, any path to t = 1 will do, so steps are bolder and may pass over folds.
  bool keeps_branch = true;
  bool starts_trivial = false;
  double lowest = -infinity;  // Of t.
  // For a drawing: the longest step, as a part of t's range or of the unknowns' whole movement.
  double spacing = infinity;
  // Shown each point after the first, and between them the folds, which are then located.
  std::function<void(const Vector& y, bool is_fold)> visit;
};

// Follows a curve by arc length, from a point with t = 0 towards rising t, until t is first 1. It
// goes round folds and corners. At a branch point it goes straight on, unless a bound bars the way
// or it can leave a trivial root.
Path follow(Curve& curve, Vector start, const Rules& rules);

}  // namespace qrcuda::continuation
