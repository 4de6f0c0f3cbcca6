#pragma once

#include "readers/ascend/parse/expression_parser.hpp"
#include "readers/ascend/parse/types.hpp"

namespace qrcuda::ascend {

// Whether TABLE or VALUES begins a statement here. They are no keywords, as older models may use
// them as names.
bool at_data_statement(const Tokens& tokens);

// Up to its last semicolon. It comes to several statements. Throws Error.
Statements parse_data_statement(Tokens& tokens, ExpressionParser& expressions, Library& library);

}  // namespace qrcuda::ascend
