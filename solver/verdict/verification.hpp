#pragma once

#include "core/system/point.hpp"
#include "core/system/state.hpp"

namespace qrcuda {

// The final check evaluates in another order, and after the last correction.
inline constexpr double check_slack = 10;

// Form by form, which keeps a check's branches predictable.
std::vector<Index> included_equations(const System& system, const State& state);

// How far an equation is from holding, relative to its size; infinite if it is undefined.
struct Violation {
  Index equation;
  double error;
  double value;  // The residual, or an inequality's middle part.
};

// Measures equations with the reference evaluator, from the model's own variables alone. Nothing
// that produced the point takes part, so no fault in it can pass for a solution.
class Verifier {
 public:
  Verifier(const System& system, const State& state, std::span<const double> values,
           int threads = 1);

  struct Result {
    double worst = 0;
    std::vector<Violation> violations;  // Those above the limit, worst first.
  };
  Result check(std::span<const Index> equations, double limit) const;
  Violation measure(Index equation, reference::RowEvaluator& evaluator) const {
    return judge(equation, point_.row(equation, evaluator));
  }

  const reference::SystemPoint& point() const { return point_; }
  reference::SystemPoint& point() { return point_; }
  // Null for an equality.
  const Inequality* inequality(Index equation) const;

 private:
  Result check_part(std::span<const Index> equations, double limit) const;
  Violation judge(Index equation, reference::Sized residual) const;

  const System& system_;
  const State& state_;
  int threads_;
  reference::SystemPoint point_;
};

}  // namespace qrcuda
