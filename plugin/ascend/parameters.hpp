#pragma once

#include "plugin/host/solver.hpp"

struct slv_parameters_structure;

// The plugin's parameters in ASCEND's dialog, and beside them QRSlv's, which models set by name.
namespace qrcuda::adapter {

// Allocates the table, which slv_destroy_parms frees.
void define_parameters(const plugin::Plugin& plugin, slv_parameters_structure& table);

// Those that are not at their defaults.
plugin::Settings read_parameters(const plugin::Plugin& plugin,
                                 const slv_parameters_structure& table,
                                 std::vector<std::string>& notes);

}  // namespace qrcuda::adapter
