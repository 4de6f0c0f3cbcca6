#pragma once

#include "readers/ascend/compile/given_constants.hpp"

namespace qrcuda::ascend {

// Makes a model and all its parts, with their constants; relations and WHENs are only named so far.
// A statement that cannot run yet is tried again until nothing moves, so order does not matter.
// The model's own parameters must be constants, and among the `given`. Throws InputError.
Instance& instantiate(Library& library, Instances& instances, const Type& type,
                      std::span<const Given> given);

}  // namespace qrcuda::ascend
