#pragma once

#include <memory>
#include <vector>

#include "core/system/operator.hpp"
#include "readers/ascend/parse/value.hpp"

namespace qrcuda::ascend {

struct Expr;
struct Type;

// `.name` or `[subscripts]`.
struct NamePart {
  Position position;
  Symbol id = nullptr;
  std::vector<Expr> subscripts;

  // The last look-up, as a statement meets the same type again and again.
  mutable const Type* seen_type = nullptr;
  mutable int seen_slot = -1;
};

using Name = std::vector<NamePart>;

// clang-format off
enum class Operator : std::uint8_t {
  Plus, Minus, Times, Divide, Power, Not, And, Or, In, Same, Different,
  Equal, Unequal, Less, LessEqual, Greater, GreaterEqual,
  Sum, Product, Minimum, Maximum, Count, Choice, Union, Intersection,
  Square, Cube, Function, LinearTable, CubicTable,
};
// clang-format on

struct Expr {
  enum class Kind : std::uint8_t {
    Literal,
    Reference,  // To `name`.
    Unary,
    Chain,      // Operands from left to right, each after the first with its `joiner`.
    List,       // A set of items, or the argument of an Aggregate.
    Range,      // An item: first..last.
    Generator,  // An item: operand 0 for each `index` in operand 1, where operand 2 (if any) holds.
    Aggregate,
    Satisfied,  // Of a relation's name, and perhaps a tolerance.
    Call,       // Of a table, or with Function of an imported function.
  };

  Kind kind = Kind::Literal;
  Position position;
  Operator op = Operator::Plus;
  Operator joiner = Operator::Plus;
  Op function = Op::Hold;
  Value value;
  Symbol index = nullptr;
  Symbol called = nullptr;
  Name name;
  std::vector<Expr> operands;
};

inline Expr reference_to(Name name) {
  const Position position = name[0].position;
  return {.kind = Expr::Kind::Reference, .position = position, .name = std::move(name)};
}

struct Statement;
using Statements = std::vector<Statement>;

// What a TABLE or VALUES statement holds.
struct TableData {
  struct Label {
    Position position;
    Value value;
  };
  struct Cell {
    Position position;
    std::vector<Label> labels;  // By subscript.
    Value value;
  };

  std::vector<Cell> cells;
  bool is_positional = false;  // If so, the labels count the members of the sets from 0.
};

struct Case {
  std::vector<Value> values;  // Empty for OTHERWISE; Undefined for ANY.
  Statements body;
};

struct Statement {
  // Each is described by the members that it uses.
  enum class Kind : std::uint8_t {
    IsA,          // names, type, expressions (arguments)
    WillBe,       // names, type
    RefinedTo,    // names, type, expressions (arguments)
    Aliases,      // names, sources
    ArrayAlias,   // names (the array, then its set), sources, type, expressions (subscripts)
    Merge,        // names
    Alike,        // names
    SetConstant,  // names, expressions
    Table,        // names, table, expressions (perhaps a default)
    TableSets,    // names, table
    Assign,       // names, expressions
    Relation,     // names (the label), expressions; so are the next three
    Condition,
    Logical,
    Objective,
    BlackBox,    // names (the label), expressions (the call), sources (the outputs), data
    When,        // names (the label), expressions (selectors), cases
    Use,         // names
    Select,      // expressions, cases
    Switch,      // expressions, cases
    For,         // word (the index), expressions (the set), body
    Require,     // expressions: a WHERE condition
    WillBeSame,  // names
    WillDiffer,  // names
    Ignored,     // word (why)
    Run,         // names (the parts, or none), word (the method), type_name (or null)
    Fix,         // names, expressions (perhaps a value)
    Free,        // names
    If,          // expressions, body, otherwise
    While,       // expressions, body
    Assert,      // expressions
    Stop,        // word
    Break,
    Continue,
    Return,
    External,  // word, expressions
    Solver,    // word
    Option,    // word, expressions
    Study,     // names, sources (to vary), expressions (its range), word (how), method, file
    Solve,
    Nothing,
  };
  static constexpr std::uint64_t bit(Kind kind) {
    return std::uint64_t{1} << static_cast<int>(kind);
  }

  Kind kind;
  Position position;
  std::vector<Name> names, sources;
  Name data;
  std::vector<Expr> expressions;
  std::vector<Expr> expected;  // A parameter's WITH_VALUE.
  Symbol word = nullptr;
  Symbol type_name = nullptr;  // Where the type is only looked up when the statement runs.
  Symbol method = nullptr, file = nullptr;
  const Type* type = nullptr;
  std::shared_ptr<const TableData> table;
  bool decreasing = false;
  bool is_of_derivatives = false;  // Of what is ignored.
  bool is_maximized = false;       // Of an objective.
  bool is_condition = false;       // Of a logical relation: it is only asked about, with SATISFIED.
  Statements body, otherwise;
  std::vector<Case> cases;
  std::uint64_t kinds_within = 0;  // Its own bit, and those of all that it holds.
};

// Calls `action` for each name that a statement, or one within it, brings into its model,
// and the kind of statement that does.
template <class Action>
void for_each_declared(const Statement& statement, const Action& action) {
  using enum Statement::Kind;
  const Statement::Kind kind = statement.kind;
  if (kind == IsA || kind == Aliases || kind == ArrayAlias || (kind >= Relation && kind <= When)) {
    for (const Name& name : statement.names) action(name, kind);
  }
  for (const Statement& inner : statement.body) for_each_declared(inner, action);
  for (const Case& branch : statement.cases) {
    for (const Statement& inner : branch.body) for_each_declared(inner, action);
  }
}

// As in the source, but with subscripts as "[...]".
inline std::string spell(const Name& name) {
  std::string text;
  for (const NamePart& part : name) {
    text += part.id == nullptr ? "[...]" : (text.empty() ? "" : ".") + *part.id;
  }
  return text;
}

}  // namespace qrcuda::ascend
