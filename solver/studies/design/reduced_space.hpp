#pragma once

#include "solver/continuation/downstream.hpp"
#include "solver/continuation/line.hpp"
#include "solver/studies/design/bordered.hpp"
#include "solver/studies/libraries/libraries.hpp"

namespace qrcuda::studies {

// A solution of the equalities. Its functions are the objective, which is to be least, and then the
// excess over each limit.
struct Design {
  double objective() const { return functions.values[0]; }
  double excess(size_t limit) const { return functions.values[limit + 1]; }
  bool violates(size_t limit) const {
    return excess(limit) > feasibility_tolerance * sizes[limit + 1];
  }
  bool is_feasible() const {
    for (size_t limit = 0; limit + 1 < sizes.size(); ++limit) {
      if (violates(limit)) return false;
    }
    return true;
  }

  Vector values;         // By variable.
  Dense tangents;        // By decision and column.
  Evaluation functions;  // With slopes for the decisions.
  Vector sizes;          // By function: what counts as a large change of it.
  int sign = 0;          // Of the determinant.
};

// A program as a function of its decisions alone, with the other variables following them.
class ReducedSpace {
 public:
  ReducedSpace(Program& of, std::vector<Index> chosen, std::span<const double> values);

  // From a point very near a root. None if that is singular, or something is undefined there.
  std::optional<Design> settle(Vector values);
  // By the path from another design. None if that ends or folds first, which `obstacle` then tells.
  std::optional<Design> reach(const Design& from, std::span<const double> goal);

  // The Lagrangian's multipliers by row, from a transposed solve, for these prices of the limits.
  struct Adjoint {
    Vector multipliers, prices;
    Vector gradient;  // By column. It is 0 but for the decisions.
  };
  std::optional<Adjoint> adjoint(const Design& at, std::span<const double> prices);
  // A column of the Lagrangian's Hessian in the decisions, by a difference along the tangent. That
  // needs no solve, as the multipliers cancel how the solutions curve.
  std::optional<Vector> curvature(const Design& at, const Adjoint& adjoint, size_t decision,
                                  double step);

  Program& program;
  const std::vector<Index> decisions;
  struct {
    double reach = 1;  // The part of the way that could be gone.
    std::string words;
  } obstacle;

 private:
  Vector point_at(std::span<const double> values) const;
  bool polish(Vector& point);
  bool evaluate(Design& design);
  Vector gradient_of(const Adjoint& adjoint) const;

  const State square_;
  const Analysis analysis_;
  std::optional<continuation::Downstream> downstream_;
  Box box_;
  Vector first_point_;                      // Of the batch.
  std::optional<continuation::Line> line_;  // If any variable follows the decisions.
  bool has_folded_ = false;
  Bordered transposed_;
};

}  // namespace qrcuda::studies
