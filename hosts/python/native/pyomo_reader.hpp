#pragma once

#include <nanobind/nanobind.h>

#include <unordered_map>

#include "hosts/python/native/algebra.hpp"
#include "hosts/python/native/mailbox.hpp"

namespace qrcuda::python {

namespace nb = nanobind;

// Walks Pyomo's expressions, to any depth. What their classes mean is told by the functions of
// `qrcuda.pyomo._nodes`, so that nothing here depends on Pyomo's version. Needs the GIL.
class PyomoReader {
 public:
  explicit PyomoReader(nb::object nodes) : nodes_(std::move(nodes)) {}

  const Algebra& algebra() const { return algebra_; }
  // Its Python functions are called through this.
  const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }
  nb::object leaf(Index number) const { return leaves_.objects[number]; }

  // Returns the number of the row `body - bound`.
  Index read(nb::handle body, nb::handle bound);
  // Forgets the named expressions that have been given another value; returns whether any has.
  bool forget_changed();
  // Reads the named expressions that are still unread.
  Uses uses_of(std::span<const Index> rows);

 private:
  enum class Class {
    Number,
    Constant,
    Leaf,
    Named,
    Operator,
    Chain,
    Sum,
    Function,
    Inequality,
    Range,
    Call,
    Lookup
  };
  struct Meaning {
    Class kind;
    Op op;
    nb::object type;  // Keeps its address from being used again.
  };
  // Objects by identity, in the order of their first sight.
  struct Register {
    Index number_of(nb::handle object);
    std::unordered_map<PyObject*, Index> numbers;
    std::vector<nb::object> objects;
  };
  // A node to visit or, without one, a token to write.
  struct Task {
    nb::object node;
    Token token{};
  };

  void append(nb::handle root, Formula& formula);
  const Meaning& meaning_of(nb::handle node);
  void visit(nb::handle node, Formula& formula);
  void plan(Op op) { tasks_.push_back({{}, {Token::Kind::Operator, op}}); }
  void plan_operation(nb::handle node, const Meaning& meaning);
  void plan_range(nb::handle node);
  void plan_call(nb::handle node);
  void plan_lookup(nb::handle node);
  const Formula& named_formula(Index named);

  nb::object nodes_;
  nb::str args_{"args"}, expr_{"expr"};
  Algebra algebra_;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::unordered_map<PyTypeObject*, Meaning> meanings_;
  Register leaves_, named_, functions_;
  std::vector<nb::object> named_values_;  // As they were read; null if they are unread.
  std::vector<Task> tasks_;
};

}  // namespace qrcuda::python
