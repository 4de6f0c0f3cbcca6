#pragma once

#include <filesystem>

#include "readers/ascend/parse/types.hpp"

namespace qrcuda::ascend {

// Reads a file and all that it requires, and returns the file's source. Broken types and what else
// a model may do without are warnings; the rest throws InputError.
const SourceFile& load(Library& library, const std::filesystem::path& file);

// Beside another file, in the working folder, or in ASCENDLIBRARY.
std::optional<std::filesystem::path> find_file(const Library& library, const std::string& name,
                                               const std::filesystem::path& beside);

// A file of the built-in library, whatever else has its name.
void load_builtin(Library& library, const std::string& name);

}  // namespace qrcuda::ascend
