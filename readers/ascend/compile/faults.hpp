#pragma once

#include <unordered_set>

#include "readers/ascend/compile/evaluator.hpp"
#include "readers/ascend/parse/mistakes.hpp"

namespace qrcuda::ascend {

// Lets a stage of compiling go on after a statement has failed. Each error names its instance.
class Faults {
 public:
  Faults(Evaluator& evaluator, Instance& root) : evaluator_(evaluator), root_(root) {}

  // Runs the whole stage, and then throws what went wrong in it.
  void gather(FunctionRef<void()> stage);

  // A statement that has failed is passed over, in other instances and turns of its loop too.
  template <class Action>
  void attempt(const Statement& statement, const Action& action) {
    if (has_any() && failed_.contains(&statement)) return;
    const size_t bindings = evaluator_.bindings.size();
    try {
      action();
    } catch (const Error& error) {
      if (error.is_final) throw;
      failed_.insert(&statement);
      evaluator_.bindings.resize(bindings);
      note(error);
    }
  }
  bool has_any() const { return !failed_.empty(); }

 private:
  void note(const Error& error);

  Evaluator& evaluator_;
  Instance& root_;
  Mistakes mistakes_;
  std::unordered_set<const Statement*> failed_;
};

}  // namespace qrcuda::ascend
