#pragma once

#include <filesystem>

#include "core/system/calls.hpp"

namespace qrcuda::nl {

// By name; null if there is none.
using FunctionFinder = std::function<Calls::Function(std::string_view)>;

// A function that a library provides through `funcadd_ASL`, or null. A library is set up once for
// the process. Throws std::runtime_error if it cannot be loaded.
Calls::Function find_library_function(const std::filesystem::path& library, std::string_view name);

}  // namespace qrcuda::nl
