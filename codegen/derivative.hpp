#pragma once

#include "codegen/program_builder.hpp"

namespace qrcuda::codegen {

// Appends the derivatives of `root` by reverse mode, and returns one for each wanted slot.
std::vector<Value> add_gradient(ProgramBuilder& builder, Value root, const Flags& wanted_slots);

// Appends the size of `root`: its magnitude if no terms cancelled, carried through each function by
// its slope. Its rounding error is a few units in the last place of that; see least_margin.
Value add_size(ProgramBuilder& builder, Value root);

}  // namespace qrcuda::codegen
