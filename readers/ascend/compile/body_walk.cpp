#include "readers/ascend/compile/body_walk.hpp"

namespace qrcuda::ascend {
namespace {

void walk_type(Evaluator& evaluator, const Type* type, std::uint64_t kinds,
               StatementAction action) {
  if (type == nullptr) return;
  walk_type(evaluator, type->parent, kinds, action);
  for_each_statement(evaluator, type->body, kinds, action);
}

}  // namespace

void for_each_statement(Evaluator& evaluator, std::uint64_t kinds, StatementAction action) {
  walk_type(evaluator, evaluator.model->type, kinds, action);
}

void for_each_statement(Evaluator& evaluator, const Statements& statements, std::uint64_t kinds,
                        StatementAction action) {
  for (const Statement& statement : statements) {
    if ((statement.kinds_within & kinds) == 0) continue;
    if (statement.kind == Statement::Kind::For) {
      const Value set = evaluator.try_set(statement.expressions[0]);
      if (!set.is_defined()) evaluator.fail_blocked();
      evaluator.each_member(statement.word, set.set(), statement.decreasing, statement.position,
                            [&] {
                              for_each_statement(evaluator, statement.body, kinds, action);
                              return true;
                            });
    } else if (statement.kind == Statement::Kind::Select) {
      bool known = true;
      if (const Case* chosen = evaluator.choose_case(statement, known)) {
        for_each_statement(evaluator, chosen->body, kinds, action);
      }
    } else if ((Statement::bit(statement.kind) & kinds) != 0) {
      action(statement);
    }
  }
}

}  // namespace qrcuda::ascend
