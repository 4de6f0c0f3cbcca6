#include "readers/ascend/compile/requirements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "readers/ascend/compile/arithmetic.hpp"

namespace qrcuda::ascend {
namespace {

std::string fault_of_argument(Evaluator& evaluator, const Statement& parameter, Instance& given) {
  const std::string name = spell(parameter.names[0]);
  if (given.type == nullptr || !given.type->refines(*parameter.type)) {
    return fmt::format("the argument for {} must be of type {}, but is {}", name,
                       *parameter.type->name,
                       given.type == nullptr ? "an array" : *given.type->name);
  }
  if (given.kind == Instance::Kind::Constant && !given.values[0].is_defined()) {
    return fmt::format("the argument for {} never gets a value", name);
  }
  if (parameter.expected.empty() || given.kind == Instance::Kind::Model) return "";
  const Value wanted = evaluator.try_value(parameter.expected[0]);
  return wanted.is_defined() && given.values[0].is_defined() &&
                 apply_binary(evaluator.library.pool, Operator::Same, wanted, given.values[0],
                              parameter.position)
                     .is_true()
             ? ""
             : fmt::format("the argument for {} must be {}", name,
                           evaluator.library.pool.spell(wanted));
}

std::string fault_of(Evaluator& evaluator, const Statement& statement, std::vector<Ref>& refs) {
  if (statement.kind == Statement::Kind::WillBe) {
    for (const Ref ref : refs) {
      std::string fault = fault_of_argument(evaluator, statement, *ref.instance);
      if (!fault.empty()) return fault;
    }
    return "";
  }
  std::ranges::sort(refs, {}, &Ref::instance);
  if (statement.kind == Statement::Kind::WillDiffer) {
    return std::ranges::adjacent_find(refs, {}, &Ref::instance) == refs.end()
               ? ""
               : "these must all be different";
  }
  return refs.empty() || refs.front().instance == refs.back().instance ? ""
                                                                       : "these must be the same";
}

}  // namespace

bool check_requirement(Evaluator& evaluator, const Statement& statement, bool is_final) {
  std::string fault;
  bool is_known = true;
  if (statement.kind == Statement::Kind::Require) {
    const Value holds = evaluator.try_value(statement.expressions[0]);
    is_known = holds.is_defined();
    if (is_known && !holds.is_true()) {
      throw Error(statement.position, "this WHERE condition does not hold");
    }
  } else {
    std::vector<Ref> refs;
    is_known = std::ranges::all_of(statement.names,
                                   [&](const Name& name) { return evaluator.collect(name, refs); });
    if (is_known) fault = fault_of(evaluator, statement, refs);
  }
  if (is_final && !is_known) evaluator.fail_blocked();
  if (is_final && !fault.empty()) throw Error(statement.position, fault);
  return is_known && fault.empty();
}

}  // namespace qrcuda::ascend
