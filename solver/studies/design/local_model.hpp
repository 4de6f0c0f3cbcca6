#pragma once

#include "solver/studies/design/reduced_space.hpp"

namespace qrcuda::studies {

// The quadratic model of a program round one design, on which both the search and the check of
// optimality rest. Moves are in the scales of the decisions.
class LocalModel {
 public:
  // No step is longer than `radius` in any decision.
  LocalModel(ReducedSpace& space, const Design& at, double radius);

  struct Step {
    Vector move;
    Vector prices;  // By limit.
    double length = 0;
    double gain = 0;          // In the objective.
    bool is_cut = false;      // By the radius.
    bool is_partial = false;  // It removes only a part of the violations.
  };
  // Newton's, for a Hessian that is made convex.
  const Step& step() const { return step_; }
  // Its move again, allowing for how the limits curved on this move to this trial.
  Vector corrected(std::span<const double> move, const Design& trial) const;

  Vector decisions_after(std::span<const double> move) const;
  // What the step should take off the violations, each times its weight.
  double relief(const Step& step, std::span<const double> weights) const;
  // By limit: enough that no small violation pays.
  Vector penalties() const;

  // The largest slope of the Lagrangian, the objective's, and the largest second derivative.
  double lagrangian_slope() const;
  double objective_slope() const { return norm(gradient_); }
  double curvature() const { return linear::largest_magnitude(hessian_.values); }
  // The moves that the binding limits allow, and along which the Hessian proves no minimum.
  Dense doubtful_moves() const;
  // For each binding limit, the move of length 1 that leaves it and keeps to the others.
  Dense releasing_moves() const;

  // In coordinates whose Hessian is the identity, as a quasi-Newton method assumes at its start.
  Vector move_of(std::span<const double> coordinates) const {
    return combination(conjugates_, coordinates);
  }
  // The objective, the limits that are in reach, and the radius.
  Evaluation in_coordinates(const Design& design, std::span<const double> coordinates) const;

 private:
  void choose_scales();
  void add_limits();
  void estimate_hessian(std::span<const double> prices);
  Vector scaled_slopes(const Design& design, size_t function) const;
  Dense binding_rows(const Step& step) const;
  Decomposition curvatures_in(const Dense& basis) const;
  void make_convex(const Step& guide);
  void stop_short();
  Step solve(Vector room) const;

  ReducedSpace& space_;
  const Design& at_;
  double radius_;
  size_t size_;
  Vector scales_, differences_;  // By decision; the latter are the steps for the Hessian.
  Vector gradient_;
  // The limits that the decisions move and can reach, and then the radius.
  std::vector<size_t> limits_;
  Dense rows_;
  Vector room_, margins_;  // A step leaves the latter free.
  Dense hessian_, conjugates_;
  Step step_;
};

}  // namespace qrcuda::studies
