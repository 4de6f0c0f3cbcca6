#pragma once

#include "readers/ascend/compile/evaluator.hpp"
#include "readers/ascend/compile/given_constants.hpp"
#include "readers/ascend/compile/merger.hpp"

namespace qrcuda::ascend {

// Carries out the statements that declare, merge and refine, in the evaluator's model. Each does
// all of its work, or none and returns false because something that it needs is not there yet.
class Declarations {
 public:
  // Called for each new model, and each refined one with the type that it had.
  using Build = std::function<void(Instance& model, const Type* before)>;

  Declarations(Evaluator& evaluator, Instances& instances, GivenConstants& given, Build build);

  bool run(const Statement& statement);
  // Fills the places of what a statement would have declared, had it run: with dummies for an
  // unchosen SELECT case, or with empty arrays for a FOR over nothing.
  void declare_absent(const Statement& statement, Instance::Kind filler);
  bool settle_alike() { return merger_.settle_alike(); }

 private:
  // An existing instance, or a constant's value.
  struct Argument {
    Instance* instance = nullptr;
    Value value;
  };
  using Make = FunctionRef<Instance*()>;

  bool is_a(const Statement& statement);
  bool label(const Statement& statement);
  bool aliases(const Statement& statement);
  bool array_alias(const Statement& statement);
  bool set_constant(const Statement& statement);
  bool merge(const Statement& statement);
  bool alike(const Statement& statement);
  bool refine(const Statement& statement);
  // In table_statement.cpp.
  bool table_sets(const Statement& statement);
  bool table(const Statement& statement);

  void assign_constant(Ref ref, Value value, const Name& name, Position position);
  bool is_declarable(std::span<const Name> names);
  void declare(const Name& name, Make make);
  void declare_in(Instance*& place, const Name& name, size_t part, Make make);
  bool find_whole(std::span<const Name> names, std::vector<Ref>& refs);
  bool find_arguments(const Statement& statement, std::vector<Argument>& arguments);
  void pass(const std::vector<Argument>& arguments, const Statement& statement, Instance& model);
  bool alias_subscripts(const Statement& statement, size_t count, std::vector<Value>& subscripts);

  Evaluator& evaluator_;
  Instances& instances_;
  GivenConstants& given_;
  Build build_;
  Merger merger_;
  // The arguments of the IS_REFINED_TO that is running.
  std::function<void(Instance&)> pass_arguments_;
  double copies_ = 1;  // How many models the one at hand stands for, in the budget.
  std::array<const Type*, 2> relation_types_{};
};

}  // namespace qrcuda::ascend
