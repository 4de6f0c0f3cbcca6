#include "readers/ascend/compile/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "readers/ascend/compile/arithmetic.hpp"
#include "readers/ascend/parse/expression_parser.hpp"

namespace qrcuda::ascend {
namespace {

void require_subscript(Value value, Position position) {
  if (value.is_subscript()) return;
  throw Error(position,
              fmt::format("subscripts and sets are of integers or symbols, and this is {}",
                          describe(value.kind)));
}

}  // namespace

Value Evaluator::try_value(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::Literal: return expr.value;
    case Expr::Kind::Reference: return name_value(expr);
    case Expr::Kind::Chain: return chain_value(expr);
    case Expr::Kind::List: return list_value(expr.operands);
    case Expr::Kind::Aggregate: return aggregate_value(expr);
    case Expr::Kind::Satisfied: return satisfied_value(expr);
    case Expr::Kind::Call:
      throw Error(expr.position, expr.op == Operator::Function
                                     ? no_such_function(*expr.called)
                                     : *expr.called + " can only be used in an equation");
    case Expr::Kind::Unary: {
      const Value operand = try_value(expr.operands[0]);
      return operand.is_defined() ? apply_unary(library.pool, expr, operand) : operand;
    }
    default: return list_value({&expr, 1});
  }
}

Value Evaluator::value(const Expr& expr) {
  const Value result = try_value(expr);
  if (!result.is_defined()) fail_blocked();
  return result;
}

bool Evaluator::truth(const Expr& expr) {
  return converted(library.pool, value(expr), Value::Kind::Boolean, {}, expr.position).is_true();
}

Symbol Evaluator::symbol_in(const Expr& expr) {
  if (expr.kind == Expr::Kind::Reference && binding(expr.name[0].id) == nullptr) {
    std::vector<Ref> refs;
    if (!collect(expr.name, refs)) fail_blocked();
    if (refs.size() != 1 || refs[0].instance->kind != Instance::Kind::Constant) return nullptr;
  } else if (expr.kind != Expr::Kind::Reference && expr.kind != Expr::Kind::Literal) {
    return nullptr;
  }
  const Value found = value(expr);
  return found.kind == Value::Kind::Symbol ? found.symbol() : nullptr;
}

Value Evaluator::try_set(const Expr& expr) {
  const Value result = try_subscripts({&expr, 1});
  return result.is_subscript() ? library.pool.set({result}) : result;
}

// A single subscript, by far the most common, makes no set.
Value Evaluator::try_subscripts(std::span<const Expr> items) {
  if (items.size() != 1 || (items[0].kind == Expr::Kind::Reference && items[0].name.size() > 1)) {
    return list_value(items);
  }
  const Value result = try_value(items[0]);
  if (result.is_defined() && result.kind != Value::Kind::Set) {
    require_subscript(result, items[0].position);
  }
  return result;
}

bool Evaluator::each_item(std::span<const Expr> items, FunctionRef<bool(const Expr&)> action) {
  return std::ranges::all_of(items, [&](const Expr& item) {
    if (item.kind != Expr::Kind::Generator) return action(item);
    const Value set = try_set(item.operands[1]);
    return set.is_defined() && each_member(item.index, set.set(), false, item.position, [&] {
             if (item.operands.size() == 2) return action(item.operands[0]);
             const Value holds = try_value(item.operands[2]);
             if (!holds.is_defined()) return false;
             return !converted(library.pool, holds, Value::Kind::Boolean, {}, item.position)
                         .is_true() ||
                    action(item.operands[0]);
           });
  });
}

bool Evaluator::each_value(const Expr& item, FunctionRef<void(Value)> action) {
  if (item.kind == Expr::Kind::Reference && binding(item.name[0].id) == nullptr) {
    bool all_defined = true;
    return visit(item.name,
                 [&](Ref ref) {
                   const Value found = read(item.name, ref);
                   all_defined = all_defined && found.is_defined();
                   if (all_defined) action(found);
                 }) &&
           all_defined;
  }
  const bool is_range = item.kind == Expr::Kind::Range;
  const Value value = is_range ? range_value(item) : try_value(item);
  if (!value.is_defined()) return false;
  if (!is_range) return action(value), true;
  library.budget.take_turns(std::ssize(value.set().members), item.position);
  std::ranges::for_each(value.set().members, action);
  return true;
}

Value Evaluator::range_value(const Expr& range) {
  const Value first = try_value(range.operands[0]);
  const Value last = first.is_defined() ? try_value(range.operands[1]) : first;
  if (!last.is_defined()) return last;
  if (first.kind != Value::Kind::Integer || last.kind != Value::Kind::Integer) {
    throw Error(range.position, "a range goes from an integer to an integer");
  }
  if (last.bits - first.bits >= largest_set) {
    throw Error(range.position, fmt::format("a range may have up to {} members", largest_set));
  }
  Value& known = library.pool.range(first.bits, last.bits);
  if (known.is_defined()) return known;
  std::vector<Value> members(std::max<std::int64_t>(last.bits - first.bits + 1, 0));
  library.budget.take_turns(std::ssize(members), range.position);
  std::ranges::generate(members,
                        [next = first.bits]() mutable { return Value::of_integer(next++); });
  return known = library.pool.set(std::move(members));
}

bool Evaluator::each_member(Symbol index, const Set& set, bool decreasing, Position position,
                            FunctionRef<bool()> action) {
  const size_t place = bindings.size();
  const size_t count = set.members.size();
  bindings.push_back({index});
  bool goes_on = true;
  for (size_t k = 0; k < count && goes_on; ++k) {
    bindings[place].value = set.members[decreasing ? count - 1 - k : k];
    library.budget.take_turns(1, position);
    goes_on = action();
  }
  bindings.pop_back();
  return goes_on;
}

const Case* Evaluator::choose_case(const Statement& statement, bool& known) {
  std::vector<Value> selectors;
  for (const Expr& selector : statement.expressions) {
    selectors.push_back(try_value(selector));
    known = known && selectors.back().is_defined();
  }
  const auto found = std::ranges::find_if(
      statement.cases, [&](const Case& branch) { return matches(branch, selectors); });
  return found == statement.cases.end() ? nullptr : &*found;
}

bool Evaluator::matches(const Case& branch, std::span<const Value> selectors) {
  return branch.values.empty() ||
         std::ranges::equal(branch.values, selectors, [](Value wanted, Value found) {
           return found.is_defined() && (!wanted.is_defined() || wanted.is_same(found));
         });
}

Value Evaluator::name_value(const Expr& expr) {
  if (const Binding* index = binding(expr.name[0].id)) {
    if (expr.name.size() > 1) throw Error(expr.position, "a loop's index has no parts");
    return index->value;
  }
  Value result;
  int count = 0;
  const bool found = visit(expr.name, [&](Ref ref) {
    result = read(expr.name, ref);
    ++count;
  });
  if (!found) return {};
  if (count != 1) {
    throw Error(expr.position, fmt::format("{} stands for {} values, where one is needed",
                                           spell(expr.name), count));
  }
  return result;
}

Value Evaluator::chain_value(const Expr& expr) {
  Value result = try_value(expr.operands[0]);
  for (size_t k = 1; k < expr.operands.size() && result.is_defined(); ++k) {
    const Expr& operand = expr.operands[k];
    const Value next = try_value(operand);
    result = next.is_defined()
                 ? apply_binary(library.pool, operand.joiner, result, next, operand.position)
                 : next;
  }
  return result;
}

Value Evaluator::list_value(std::span<const Expr> items) {
  if (items.size() == 1 && items[0].kind == Expr::Kind::Range) return range_value(items[0]);
  std::vector<Value> parts;
  std::int64_t count = 0;
  if (!each_item(items, [&](const Expr& item) {
        return each_value(item, [&](Value part) {
          if (part.kind != Value::Kind::Set) require_subscript(part, item.position);
          count += part.kind == Value::Kind::Set ? std::ssize(part.set().members) : 1;
          if (count > largest_set) {
            throw Error(item.position, fmt::format("a set may have up to {} members", largest_set));
          }
          parts.push_back(part);
        });
      })) {
    return {};
  }
  if (parts.size() == 1 && parts[0].kind == Value::Kind::Set) return parts[0];
  std::vector<Value> members;
  members.reserve(count);
  for (const Value& part : parts) {
    const auto added =
        part.kind == Value::Kind::Set ? std::span(part.set().members) : std::span(&part, 1);
    if (!members.empty() && !added.empty() && added[0].kind != members[0].kind) {
      throw Error(items[0].position, "a set holds integers or symbols, not both");
    }
    members.insert(members.end(), added.begin(), added.end());
  }
  return library.pool.set(std::move(members));
}

Value Evaluator::aggregate_value(const Expr& expr) {
  if (expr.op == Operator::Union || expr.op == Operator::Count || expr.op == Operator::Choice) {
    const Value set = list_value(expr.operands);
    if (!set.is_defined() || expr.op == Operator::Union) return set;
    if (expr.op == Operator::Count) return Value::of_integer(std::ssize(set.set().members));
    if (set.set().members.empty()) throw Error(expr.position, "CHOICE of an empty set");
    return set.set().members.front();
  }
  const bool is_extremum = expr.op == Operator::Minimum || expr.op == Operator::Maximum;
  const Operator op = is_extremum                ? expr.op
                      : expr.op == Operator::Sum ? Operator::Plus
                                                 : Operator::Times;
  const bool of_sets = expr.op == Operator::Intersection;
  Value result;
  const auto add = [&](Value term) {
    if (of_sets && term.is_subscript()) term = library.pool.set({term});
    // A bare 0 in a SUM fits any dimension; models write one in case the rest is empty.
    const auto is_bare_zero = [&](Value v) {
      return op == Operator::Plus && v.is_same(Value::of_integer(0));
    };
    if (!result.is_defined() || is_bare_zero(result)) {
      result = term;
    } else if (!is_bare_zero(term)) {
      result = apply_binary(library.pool, op, result, term, expr.position);
    }
  };
  const bool found = each_item(expr.operands, [&](const Expr& item) {
    return each_value(item, [&](Value term) {
      if (of_sets || term.kind != Value::Kind::Set) return add(term);
      std::ranges::for_each(term.set().members, add);
    });
  });
  if (!found) return {};
  if (result.is_defined()) return result;
  if (is_extremum) throw Error(expr.position, "there is no min or max of nothing");
  return of_sets ? library.pool.set({}) : Value::of_integer(op == Operator::Plus ? 0 : 1);
}

Value Evaluator::satisfied_value(const Expr& expr) {
  if (!is_satisfied) {
    throw Error(expr.position, "SATISFIED belongs in a method or a logical relation");
  }
  std::vector<Ref> refs;
  if (!collect(expr.name, refs)) return {};
  if (refs.size() != 1 || refs[0].instance->kind != Instance::Kind::Relation) {
    throw Error(expr.position, "SATISFIED takes the name of one relation");
  }
  const double tolerance =
      expr.operands.empty() ? 1e-8 : real_of(value(expr.operands[0]), expr.position);
  return Value::of_boolean(is_satisfied(*refs[0].instance, tolerance));
}

}  // namespace qrcuda::ascend
