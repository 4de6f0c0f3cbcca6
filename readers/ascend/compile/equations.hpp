#pragma once

#include "core/system/system.hpp"
#include "readers/ascend/compile/instance.hpp"

namespace qrcuda::ascend {

// A model's relations as a System, and the instances behind its numbers.
struct Equations {
  struct Source {
    Instance* relation;
    const Statement* statement;
    const std::string* dimension_fault;  // Null if its dimensions agree.
  };

  struct Objective {
    Instance* label;
    const Statement* statement;
    Index value;                   // An intermediate.
    std::vector<Index> variables;  // With repeats.
  };

  System system;
  std::vector<Instance*> models;  // Each after its parts, so the last is the whole.
  std::vector<Instance*> variables;
  std::vector<Source> sources;      // By equation. Those of a CONDITIONAL are never included.
  std::vector<Index> inconsistent;  // The equations with a fault of dimension.
  std::vector<Objective> objectives;
};

// Models that have the same type, constants and array subscripts throughout have the same
// equations, so those are compiled once and then only bound to each model's variables.
// Throws Error.
Equations compile_equations(Library& library, Instances& instances, Instance& root);

}  // namespace qrcuda::ascend
