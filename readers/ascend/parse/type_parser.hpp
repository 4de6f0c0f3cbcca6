#pragma once

#include "readers/ascend/parse/statement_parser.hpp"

namespace qrcuda::ascend {

// Fills in a type whose kind and name are set, from what follows its name. Throws Error.
void parse_type(Tokens& tokens, Library& library, Type& type);

// METHOD definitions, up to the END that closes their list. The `type` that they
// stand in may be null. Throws Error.
Methods parse_methods(Tokens& tokens, Library& library, Symbol type, Mistakes& mistakes);

}  // namespace qrcuda::ascend
