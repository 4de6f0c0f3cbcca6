#pragma once

#include "readers/ascend/compile/given_constants.hpp"

namespace qrcuda::ascend {

// Loads a file, and returns the model that is `wanted`. Without a name, that is the one named like
// the file, or else the file's last; but one whose parameters are not all given yields to another.
// Throws InputError.
const Type& choose_model(Library& library, const std::filesystem::path& file,
                         const std::string& wanted, std::span<const Given> given);

}  // namespace qrcuda::ascend
