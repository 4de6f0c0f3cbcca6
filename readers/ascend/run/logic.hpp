#pragma once

#include <unordered_map>

#include "core/system/state.hpp"
#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// The logical relations, which tie boolean variables to conditions on the real ones.
class Logic {
 public:
  using IsSatisfied = decltype(Evaluator::is_satisfied);

  struct Relation {
    const Statement* statement;
    const Instance* label;
    Instance* model;
    std::vector<Evaluator::Binding> bindings;
    std::vector<Index> booleans;  // Those that it names.
  };

  // Throws Error, as do the functions that evaluate.
  Logic(Library& library, std::span<Instance* const> models, IsSatisfied is_satisfied);

  bool is_empty() const { return relations_.empty(); }
  // The values of all their boolean variables.
  Flags region() const;
  void set_region(const Flags& region);
  bool is_fixed(size_t boolean) const;

  // Null if the label is of something else.
  const Relation* find(const Instance& label) const;
  bool holds(const Relation& relation, int depth = 0);
  // SATISFIED, of a relation of either kind.
  bool is_satisfied(const Instance& label, double tolerance, int depth = 0);
  // Sets the booleans that are not fixed so that these hold, as far as each decides one of them.
  void settle(std::span<const Relation* const> relations);

 private:
  void add_booleans(Evaluator& evaluator, const Expr& expr, Relation& relation);

  Library& library_;
  IsSatisfied is_satisfied_;
  std::vector<Relation> relations_;
  std::vector<Instance*> booleans_;
  std::unordered_map<const Instance*, Index> numbers_;  // Of both.
};

}  // namespace qrcuda::ascend
