#pragma once

#include "core/system/system.hpp"
#include "readers/ascend/compile/instance.hpp"
#include "readers/ascend/equations/imported_functions.hpp"

namespace qrcuda::ascend {

// A model's relations as a System, and the instances behind its numbers.
struct Equations {
  // A relation's number is that of its first equation. Its others follow that: a black box's
  // further outputs, and the ranges of its tables.
  struct Source {
    Instance* relation;
    const Statement* statement;
    Symbol prefix = nullptr;  // What its name has before the relation's.
    bool is_range = false;
  };

  struct Objective {
    Instance* label;
    const Statement* statement;
    Index value;                   // An intermediate.
    std::vector<Index> variables;  // With repeats.
  };

  // An expression of the user's, as a variable with a relation that defines it. Both are outside
  // the model's tree.
  struct Output {
    std::string text;
    Statement statement;  // An Objective.
    Instance* variable;
    Instance* relation;
  };

  System system;
  std::vector<Instance*> models;  // Each after its parts, so the last is the whole.
  std::vector<Instance*> variables;
  std::vector<Source> sources;           // By equation. Those of a CONDITIONAL are never included.
  std::vector<Index> inconsistent;       // The equations with a fault of dimension, in order.
  std::vector<Symbol> dimension_faults;  // Of those.
  std::vector<Objective> objectives;
  std::vector<Output> outputs;  // Their variables are the last.
};

// Models that have the same type, constants and array subscripts throughout have the same
// equations, so those are compiled once and then only bound to each model's variables.
// Throws InputError.
Equations compile_equations(Library& library, Instances& instances, Instance& root,
                            const FunctionLookup& functions, std::span<const std::string> outputs);

}  // namespace qrcuda::ascend
