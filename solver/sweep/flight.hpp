#pragma once

#include "solver/sweep/lockstep.hpp"
#include "solver/sweep/study.hpp"

namespace qrcuda::sweep {

// Takes as many scenarios as an engine holds from their starts to their results, and adds new
// starts. Those that do not end as solved are left as they were.
std::vector<Ending> fly(const Study& study, Starts& starts, const scenarios::Plan& plan,
                        scenarios::Engine& engine, const Scenarios& scenarios);

}  // namespace qrcuda::sweep
