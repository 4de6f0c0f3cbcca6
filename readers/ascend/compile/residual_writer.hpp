#pragma once

#include "core/system/expression.hpp"
#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// Writes a relation of the evaluator's model as `left - right`, in real arithmetic, with its sums
// spelt out and its constants filled in. Throws Error.
class ResidualWriter {
 public:
  // Gives the number to write for an atom, which the path leads to.
  using Numbering = FunctionRef<Index(Instance& atom, const Evaluator::Path& path)>;

  // An objective is written as it is.
  ResidualWriter(Evaluator& evaluator, const Statement& statement, Numbering numbering);

  const Expression& residual() const { return residual_; }
  // The first mismatch of dimensions; empty if there is none. ASCEND solves such equations too.
  const std::string& dimension_fault() const { return dimension_fault_; }

 private:
  Dimension write(const Expr& expr);
  Dimension write_chain(const Expr& expr);
  Dimension write_unary(const Expr& expr);
  Dimension write_aggregate(const Expr& expr);
  Dimension write_constant(Value value, Position position);
  void write_name(const Expr& expr, FunctionRef<void(Dimension)> on_term);
  Dimension combine(Operator op, Dimension a, Dimension b);
  void note_fault(const std::string& fault);
  std::string spell_dimension(Dimension dimension) const;

  Evaluator& evaluator_;
  Units& units_;
  Numbering numbering_;
  Expression residual_;
  std::string dimension_fault_;
};

}  // namespace qrcuda::ascend
