#include "readers/ascend/run/logic.hpp"

#include <algorithm>

#include "core/system/structure/matching.hpp"
#include "readers/ascend/compile/body_walk.hpp"
#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {
namespace {

bool is_real(Evaluator& evaluator, const Expr& expr) {
  if (expr.kind == Expr::Kind::Chain) {
    return expr.operands[1].joiner <= Operator::Power &&
           std::ranges::any_of(expr.operands,
                               [&](const Expr& operand) { return is_real(evaluator, operand); });
  }
  std::vector<Ref> refs;
  return expr.kind == Expr::Kind::Reference && evaluator.binding(expr.name[0].id) == nullptr &&
         evaluator.collect(expr.name, refs) && refs.size() == 1 && refs[0].slot == 0 &&
         refs[0].instance->kind == Instance::Kind::Atom &&
         refs[0].instance->type->slot_kinds[0] == Value::Kind::Real;
}

}  // namespace

Logic::Logic(Library& library, std::span<Instance* const> models, IsSatisfied is_satisfied)
    : library_(library), is_satisfied_(std::move(is_satisfied)) {
  Evaluator evaluator(library);
  const auto add = [&](const Statement& statement) {
    for (const Expr& side : statement.expressions[0].operands) {
      if (is_real(evaluator, side))
        throw Error(side.position,
                    "== compares booleans, and this is a real; an equation is written with =");
    }
    std::vector<Ref> label;
    if (!evaluator.collect(statement.names[0], label)) evaluator.fail_blocked();
    numbers_[label[0].instance] = static_cast<Index>(relations_.size());
    relations_.push_back({&statement, label[0].instance, evaluator.model, evaluator.bindings});
    add_booleans(evaluator, statement.expressions[0], relations_.back());
  };
  try {
    for (Instance* model : models) {
      evaluator.model = model;
      for_each_statement(evaluator, Statement::bit(Statement::Kind::Logical), add);
    }
  } catch (const Error& error) {
    throw in_instance(error, library.pool, *models.back(), *evaluator.model);
  }
}

void Logic::add_booleans(Evaluator& evaluator, const Expr& expr, Relation& relation) {
  const auto add = [&](Ref ref) {
    if (ref.instance->kind != Instance::Kind::Atom || ref.slot != 0 ||
        ref.instance->type->slot_kinds[0] != Value::Kind::Boolean)
      return;
    const auto [entry, is_new] =
        numbers_.try_emplace(ref.instance, static_cast<Index>(booleans_.size()));
    if (is_new) booleans_.push_back(ref.instance);
    if (std::ranges::count(relation.booleans, entry->second) == 0)
      relation.booleans.push_back(entry->second);
  };
  if (!expr.name.empty() && evaluator.binding(expr.name[0].id) == nullptr &&
      !evaluator.visit(expr.name, add))
    evaluator.fail_blocked();
  if (expr.kind != Expr::Kind::Chain && expr.kind != Expr::Kind::Unary) return;
  for (const Expr& operand : expr.operands) add_booleans(evaluator, operand, relation);
}

Flags Logic::region() const {
  Flags region;
  for (const Instance* boolean : booleans_) region.push_back(boolean->values[0].is_true() ? 1 : 0);
  return region;
}

void Logic::set_region(const Flags& region) {
  for (size_t k = 0; k < region.size(); ++k)
    booleans_[k]->values[0] = Value::of_boolean(region[k] != 0);
}

const Logic::Relation* Logic::find(const Instance& label) const {
  const auto entry = numbers_.find(&label);
  return entry == numbers_.end() ? nullptr : &relations_[entry->second];
}

bool Logic::holds(const Relation& relation, int depth) {
  constexpr int deepest = 40;
  if (depth > deepest)
    throw Error(relation.statement->position, "this logical relation depends on itself");
  Evaluator evaluator(library_);
  evaluator.model = relation.model;
  evaluator.bindings = relation.bindings;
  evaluator.reads_variables = true;
  evaluator.is_satisfied = [&](const Instance& other, double tolerance) {
    return is_satisfied(other, tolerance, depth + 1);
  };
  return evaluator.truth(relation.statement->expressions[0]);
}

bool Logic::is_satisfied(const Instance& label, double tolerance, int depth) {
  const Relation* logical = find(label);
  return logical == nullptr ? is_satisfied_(label, tolerance) : holds(*logical, depth);
}

bool Logic::is_fixed(size_t boolean) const {
  const int slot = booleans_[boolean]->type->slot_of(library_.pool.symbol("fixed"));
  return slot < 0 || booleans_[boolean]->values[slot].is_true();
}

void Logic::settle(std::span<const Relation* const> relations) {
  std::vector<Index> row_start{0}, columns;
  for (const Relation* relation : relations) {
    std::ranges::copy_if(relation->booleans, std::back_inserter(columns),
                         [&](Index k) { return !is_fixed(k); });
    row_start.push_back(static_cast<Index>(columns.size()));
  }
  const Matching decides = match(row_start, columns, static_cast<Index>(booleans_.size()));
  // Each pass settles at least one more link of a chain of relations.
  bool has_changed = true;
  for (size_t pass = 0; pass < relations.size() && std::exchange(has_changed, false); ++pass) {
    for (size_t k = 0; k < relations.size(); ++k) {
      if (decides[k] < 0 || holds(*relations[k])) continue;
      Value& value = booleans_[decides[k]]->values[0];
      value = Value::of_boolean(!value.is_true());
      has_changed = true;
    }
  }
}

}  // namespace qrcuda::ascend
