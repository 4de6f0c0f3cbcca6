#pragma once

#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

using StatementAction = FunctionRef<void(const Statement&)>;

// Calls `action` for each statement of the given kinds (a union of Statement::bit) that applies to
// the evaluator's finished model: through its loops, with their indices bound, and its chosen
// SELECT cases. Throws Error.
void for_each_statement(Evaluator& evaluator, std::uint64_t kinds, StatementAction action);
void for_each_statement(Evaluator& evaluator, const Statements& statements, std::uint64_t kinds,
                        StatementAction action);

}  // namespace qrcuda::ascend
