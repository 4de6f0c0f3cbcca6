#pragma once

#include "codegen/program_builder.hpp"

namespace qrcuda::codegen {

// Appends the derivatives of `root` by reverse mode, and returns one for each wanted slot.
std::vector<Value> add_gradient(ProgramBuilder& builder, Value root, const Flags& wanted_slots);

// Appends the magnitude that `root` would have if no terms cancelled.
Value add_size(ProgramBuilder& builder, Value root);

}  // namespace qrcuda::codegen
