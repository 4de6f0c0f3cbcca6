#pragma once

#include "readers/ascend/compile/instance.hpp"

namespace qrcuda::ascend {

// Makes a model and all its parts, with their constants; relations and WHENs are only named so far.
// A statement that cannot run yet is tried again until nothing moves, so order does not matter.
// Throws Error.
Instance& instantiate(Library& library, Instances& instances, const Type& type);

}  // namespace qrcuda::ascend
