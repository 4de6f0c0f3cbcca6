#pragma once

#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// Checks a STUDY in the evaluator's model, and returns a note with the command that does its work.
// Throws Error.
std::string note_on_study(Evaluator& evaluator, Instance& root, const Statement& study);

}  // namespace qrcuda::ascend
