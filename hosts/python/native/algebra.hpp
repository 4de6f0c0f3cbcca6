#pragma once

#include <string>
#include <vector>

#include "core/system/calls.hpp"

namespace qrcuda::python {

struct Token {
  enum class Kind { Number, Leaf, Named, Text, Operator, Sum, Call, Table };

  Kind kind;
  Op op = Op::Literal;
  Index index = 0;     // Of the leaf, named expression, text, function or table.
  Index operands = 0;  // Of a sum or call; for a text, its place among the arguments.
  double number = 0;
};

// An expression in postfix order, which is kept so that it need not be read from Python again.
using Formula = std::vector<Token>;

// All that has been read. A leaf is a variable or a parameter.
struct Algebra {
  std::vector<Formula> rows, named;
  std::vector<std::string> texts;
  std::vector<Calls::Function> functions;
  std::vector<Table> tables;
};

// What some rows use, directly or not.
struct Uses {
  std::vector<Index> leaves;
  std::vector<Index> named;         // Each after those that it uses.
  std::vector<Index> named_counts;  // By named expression: how often it occurs.
};

}  // namespace qrcuda::python
