#pragma once

#include <functional>
#include <span>

#include "core/support/function_ref.hpp"
#include "readers/ascend/compile/instance.hpp"

namespace qrcuda::ascend {

// Looks up names and computes values within one model instance.
//
// While a model is being built, a name may lack its instance or its value only for now. That is too
// common for exceptions: the result is then false or Undefined, and fail_blocked() can say why.
// Everything else that is wrong throws Error.
class Evaluator {
 public:
  struct Binding {
    Symbol index;
    Value value;
  };
  // What stopped a look-up, from the likeliest root cause down.
  enum class Lack { Part, Nothing, Value, Element, Instance };
  // The positions of the children that lead from the model to an instance.
  using Path = std::vector<std::uint32_t>;

  explicit Evaluator(Library& of) : library(of) {}

  // Calls `action` for each instance that the name stands for.
  bool visit(const Name& name, FunctionRef<void(Ref)> action, Path* path = nullptr);
  // Appends them, or leaves the list as it was.
  bool collect(const Name& name, std::vector<Ref>& refs);

  Value try_value(const Expr& expr);
  Value value(const Expr& expr);
  bool truth(const Expr& expr);
  // Null unless it is a symbol, or the name of a constant that is one.
  Symbol symbol_in(const Expr& expr);
  // A lone subscript counts as a set too.
  Value try_set(const Expr& expr);
  Value try_subscripts(std::span<const Expr> items);

  // Calls `action` for each item of a list, and for a generator's body at each of its indices.
  bool each_item(std::span<const Expr> items, FunctionRef<bool(const Expr&)> action);
  // Calls `action` for each value that an item stands for; a set is one value.
  bool each_value(const Expr& item, FunctionRef<void(Value)> action);
  // Calls `action` with the index bound to each member, while it returns true.
  bool each_member(Symbol index, const Set& set, bool decreasing, Position position,
                   FunctionRef<bool()> action);

  // The first case that matches the selectors, or null. `known` is cleared if one has no value.
  const Case* choose_case(const Statement& statement, bool& known);
  static bool matches(const Case& branch, std::span<const Value> selectors);

  const Binding* binding(Symbol index) const;
  Lack lack() const { return blocker_.kind; }
  void forget_lack() { blocker_ = {}; }
  [[noreturn]] void fail_blocked() const;

  Library& library;
  Instance* model = nullptr;
  std::vector<Binding> bindings;
  size_t first_binding = 0;  // Those before it belong to a calling method.
  bool reads_variables = false;
  std::function<bool(const Instance& relation, double tolerance)> is_satisfied;

 private:
  struct Blocker {
    Lack kind = Lack::Nothing;
    const Name* name;
    size_t part;
    const Type* type;
    Value subscript;
    const Instance* array;
  };
  struct Walk {
    const Name& name;
    FunctionRef<void(Ref)> action;
    Path* path;
  };

  bool walk(const Walk& walk, size_t part, Instance* at);
  bool walk_into(const Walk& walk, size_t part, const Instance& parent, int position);
  bool walk_elements(const Walk& walk, size_t part, const Instance& array);
  bool block(const Blocker& blocker);
  Value read(const Name& name, Ref ref);
  Value name_value(const Expr& expr);
  Value chain_value(const Expr& expr);
  Value range_value(const Expr& range);
  Value list_value(std::span<const Expr> items);
  Value aggregate_value(const Expr& expr);
  Value satisfied_value(const Expr& expr);

  Blocker blocker_{};
};

}  // namespace qrcuda::ascend
