#pragma once

#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// Checks a WILL_BE parameter or a WHERE statement in the evaluator's model. False means not yet:
// a later merge or refinement may still satisfy it. With `is_final`, that throws Error too.
bool check_requirement(Evaluator& evaluator, const Statement& statement, bool is_final);

}  // namespace qrcuda::ascend
