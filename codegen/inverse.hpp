#pragma once

#include "codegen/program_builder.hpp"

namespace qrcuda::codegen {

// Appends the value of the marked slot at which `root` is 0, if that slot reaches `root` along a
// single chain of invertible operations. The caller must check the result: sqrt(x) = -1 gives 1.
std::optional<Value> add_inverse(ProgramBuilder& builder, Value root, const Flags& slot);

}  // namespace qrcuda::codegen
