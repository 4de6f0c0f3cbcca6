#pragma once

#include "plugin/host/sweep.hpp"
#include "sweep/cases.hpp"
#include "sweep/results.hpp"

namespace qrcuda::sweep {

// The variables that the patterns name, each once. Without any, all the unknowns of a small model.
std::vector<NamedValue> find_outputs(Model& model, std::span<const std::string> patterns);

plugin::SweepOrders make_orders(plugin::Orders orders, const Cases& cases, const Columns& columns);

}  // namespace qrcuda::sweep
