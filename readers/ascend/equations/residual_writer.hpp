#pragma once

#include "core/system/expression.hpp"
#include "readers/ascend/equations/imported_functions.hpp"
#include "readers/ascend/equations/table_lookups.hpp"

namespace qrcuda::ascend {

// What one relation, black box or objective comes to.
struct Residuals {
  struct Row {
    Expression value;
    Symbol prefix = nullptr;  // Of its name, if the label alone does not tell it from the others.
    // If so, it is a table's input, which has to lie within the knots.
    bool is_range = false;
    double lower = 0, upper = 0;
  };
  struct Call {
    Calls::Function function;
    std::vector<Calls::Argument> arguments;
  };

  std::vector<Row> rows;    // The ranges come last.
  std::vector<Call> calls;  // Expressions have the variable -1 - k for the result of call k.
  // The first mismatch of dimensions; empty if there is none. ASCEND solves such equations too.
  std::string dimension_fault;
  Dimension dimension = any_dimension;  // Of a formula.
};

// Writes the relations of the evaluator's model as `left - right`, in real arithmetic, with their
// sums spelt out and their constants filled in. Throws InputError.
class ResidualWriter {
 public:
  // Gives the number to write for an atom, which the path leads to.
  using Numbering = FunctionRef<Index(Instance& atom, const Evaluator::Path& path)>;

  // The builder gets the tables.
  ResidualWriter(Evaluator& evaluator, SystemBuilder& builder, FunctionLookup functions);

  // The result holds until the next call. An objective is written as a formula.
  const Residuals& write_statement(const Statement& statement, Numbering numbering);
  const Residuals& write_formula(const Expr& expr, Numbering numbering);

 private:
  void begin(const Numbering& numbering);
  const Residuals& finish();
  Dimension write(const Expr& expr);
  Dimension write_chain(const Expr& expr);
  Dimension write_unary(const Expr& expr);
  Dimension write_aggregate(const Expr& expr);
  void write_items(std::span<const Expr> items, FunctionRef<void(Dimension)> on_term);
  Dimension write_constant(Value value, Position position);
  void write_name(const Name& name, FunctionRef<void(Dimension)> on_term);
  void write_reference(const Expr& expr, FunctionRef<void(Dimension)> on_term);
  Dimension combine(Operator op, Dimension a, Dimension b);
  void note_fault(const std::string& fault);
  std::string spell_dimension(Dimension dimension) const;

  // In call_writer.cpp.
  Dimension write_lookup(const Expr& call);
  void add_range(const TableLookups::Input& input, Expression value, Position position);
  Dimension write_call(const Expr& call);
  void write_black_box(const Statement& statement);
  std::vector<Calls::Argument> arguments_of(std::span<const Expr> items);
  void add_call(Calls::Function function, std::vector<Calls::Argument> arguments,
                Position position);

  Evaluator& evaluator_;
  Units& units_;
  TableLookups tables_;
  ImportedFunctions functions_;
  const Numbering* numbering_ = nullptr;
  Expression residual_;  // The row at hand.
  std::vector<Residuals::Row> ranges_;
  Residuals result_;
};

// Adds the calls to a system, and returns the rows' values in its variables. Without `numbers`, the
// variables are written as the system numbers them already.
std::vector<Expression> bind_rows(const Residuals& residuals, std::span<const Index> numbers,
                                  Calls& calls);

}  // namespace qrcuda::ascend
