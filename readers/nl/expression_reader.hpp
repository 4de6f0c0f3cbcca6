#pragma once

#include <vector>

#include "core/system/expression.hpp"
#include "readers/nl/header.hpp"
#include "readers/nl/imports.hpp"
#include "readers/nl/scanner.hpp"

namespace qrcuda::nl {

// Turns the file's prefix expressions into postfix ones, at any depth of nesting.
class ExpressionReader {
 public:
  // The builder is for tables. It is null while other threads read too, which then is Unsupported.
  ExpressionReader(Scanner& scanner, const Header& header, Imports& imports,
                   SystemBuilder* builder);

  // Appends the next expression. Throws Unsupported for an operator that we lack.
  void read(Expression& expression);

  // Reads a variable's number in the file and returns its number in the System.
  Index read_variable();
  // Reads the number of a defined variable that has no definition yet.
  Index read_new_defined_variable();
  void define(Index number, Index intermediate) { intermediates_[number] = intermediate; }

 private:
  struct Pending {
    Index opcode;
    Index operands;
    Index missing;
  };
  struct PendingCall {
    Index function;
    size_t first_node;  // Where each argument begins, since the one before has been taken out.
    std::vector<Calls::Argument> arguments;
  };

  bool read_node(Expression& expression);
  bool read_operator(Expression& expression);
  bool read_piecewise(Expression& expression);
  bool read_call(Expression& expression);
  void read_string();
  bool add_operand(Expression& expression);
  void add_argument(Expression& expression, bool is_last);

  Scanner& scanner_;
  Imports& imports_;
  SystemBuilder* builder_;
  Index variable_count_;
  std::vector<Index> intermediates_;  // By defined variable; -1 until its segment is read.
  std::vector<Pending> pending_;
  std::vector<PendingCall> pending_calls_;
};

}  // namespace qrcuda::nl
