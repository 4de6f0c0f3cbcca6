#pragma once

#include "solver/studies/design/slopes.hpp"
#include "solver/studies/problems.hpp"
#include "solver/studies/setting.hpp"

namespace qrcuda::studies {

// A bound, or one side of an inequality: `sign * (term - value)` must not be above 0.
struct Limit {
  Term term;
  double sign, value;
};

// The part of a limit's size by which it may be exceeded.
inline constexpr double feasibility_tolerance = 1e-8;

// An optimisation as a nonlinear program: what is free, what must hold, and what is to be least.
class Program {
 public:
  Program(const Setting& of, State start, const DesignProblem& asked);

  // How many decisions it needs besides the named ones. Negative if it is over-specified.
  Index spare_count() const;
  // Only the equations, with these variables fixed.
  State holding(std::span<const Index> decisions, std::span<const double> values) const;
  // The same without the others' bounds, which a trial point may cross.
  State unbounded(std::span<const Index> decisions, std::span<const double> values) const;
  double scale_of(Index variable, double value) const;
  // What counts as a large excess over the limit, where its term has this size.
  double size_of(const Limit& limit, double size) const;

  const Setting& setting;
  const DesignProblem& problem;
  State state;                   // With the named decisions free.
  std::vector<Index> variables;  // The free ones that anything uses.
  std::vector<Index> equalities;
  std::vector<Limit> limits;
  double sense;  // The objective times this is to be least.
  // The objective and the inequalities; and those with the equalities. Without variables, none.
  std::optional<Slopes> goals, all;

 private:
  void add_limits(Term term, double lower, double upper);
};

}  // namespace qrcuda::studies
