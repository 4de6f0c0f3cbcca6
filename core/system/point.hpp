#pragma once

#include "core/support/function_ref.hpp"
#include "core/system/row.hpp"

namespace qrcuda::reference {

// Calls body(part) for parts of a list of rows, on as many threads as their nodes repay.
void in_parts(const System& system, std::span<const Index> rows, int threads,
              FunctionRef<void(std::span<const Index> part)> body);

// A whole system at one point, with the intermediates computed from the variables.
class SystemPoint {
 public:
  SystemPoint(const System& system, std::span<const double> variables, int threads = 1);

  // Gives some variables new values, and computes the intermediates of these rows again, in order.
  void move(std::span<const Index> variables, std::span<const double> values,
            std::span<const Index> definitions);

  double operator[](Index variable) const { return columns_[variable].value; }
  std::span<const Sized> columns() const { return columns_; }
  Sized row(Index row, RowEvaluator& evaluator) const;
  // The same for many equations, and much quicker where neighbours have the same form.
  void rows(std::span<const Index> rows, FunctionRef<void(Index row, Sized value)> take) const;
  // Follows undefined intermediates back to the operation at fault.
  std::optional<Fault> fault(Index row) const;

 private:
  void define(Index definition, Sized negated);

  const System& system_;
  std::vector<Sized> columns_;
};

}  // namespace qrcuda::reference
