#pragma once

#include <filesystem>

#include "readers/ascend/types.hpp"

namespace qrcuda::ascend {

// Reads a file and all that it requires, and returns the file's source. Broken types and what else
// a model may do without are warnings; the rest throws InputError.
const SourceFile& load(Library& library, const std::filesystem::path& file);

}  // namespace qrcuda::ascend
