#pragma once

#include <string>

#include "core/support/function_ref.hpp"
#include "core/system/system.hpp"

namespace qrcuda::gui {

// An equation in infix, with its constants in SI base units. What is too long ends in dots.
std::string formula(const System& system, Index equation,
                    FunctionRef<std::string(Index)> name_of_variable);

}  // namespace qrcuda::gui
