#pragma once

#include <span>
#include <string>
#include <string_view>

#include "readers/nl/header.hpp"

namespace qrcuda::nl {

// The text of a .sol file. `values` has every variable's, or is empty. There are no duals.
std::string format_sol(const Header& header, std::string_view message,
                       std::span<const double> values, int solve_result);

}  // namespace qrcuda::nl
