#pragma once

#include <string>
#include <vector>

#include "plugin/host/solver.hpp"

namespace qrcuda::plugin {

// Pyomo and IDAES scripts pass IPOPT's options to whatever solver they are given. This translates
// those that have a counterpart, takes out the others, and returns notes on what it did.
std::vector<std::string> translate_ipopt_options(plugin::Settings& settings);

}  // namespace qrcuda::plugin
