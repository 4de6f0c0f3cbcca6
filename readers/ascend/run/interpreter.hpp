#pragma once

#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// What methods ask of the program that runs them. These may throw InputError.
class MethodHost {
 public:
  virtual ~MethodHost() = default;
  virtual void choose_solver(std::string_view name) = 0;
  virtual void set_option(std::string_view name, std::string_view value) = 0;
  // Whether to go on.
  virtual bool solve() = 0;
};

// A failed ASSERT, or a STOP.
class Failure : public Error {
  using Error::Error;
};

// Runs methods. Everything here throws Error.
class Interpreter {
 public:
  Interpreter(Library& library, Instances& instances, Instance& root);

  // The `:=` statements of model bodies, those of parts first.
  void assign_defaults(std::span<Instance* const> models);
  // In the root model. Returns false if the host ended the run.
  bool run(const Statements& statements, MethodHost* host);

  Evaluator& evaluator() { return evaluator_; }

 private:
  enum class Flow { Next, Break, Continue, Return, Halt };

  Flow execute_all(const Statements& statements);
  Flow execute(const Statement& statement);
  Flow loop(const Statement& statement);
  Flow repeat(const Statement& statement);
  Flow choose(const Statement& statement);
  Flow run_statement(const Statement& statement);
  Flow call(Instance& target, const Type* version, Symbol method, Position position);
  Flow external(const Statement& statement);
  Flow default_parts(Instance& parent, Position position);
  Flow ask_host(const Statement& statement);
  void assign(const Name& name, Value value, const Statement& statement);
  void set_fixed(const Statement& statement);
  void check(const Statement& statement);
  void for_each_target(const Name& name, FunctionRef<void(Ref)> action);

  Library& library_;
  Instances& instances_;
  Instance& root_;
  Evaluator evaluator_;
  MethodHost* host_ = nullptr;
  std::vector<Ref> targets_;  // A stack, shared by nested statements.
  int calls_ = 0, levels_ = 0;
  std::int64_t solves_ = 0;
};

}  // namespace qrcuda::ascend
