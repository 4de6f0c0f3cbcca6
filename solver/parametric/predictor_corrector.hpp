#pragma once

#include "solver/parametric/lockstep.hpp"
#include "solver/parametric/study.hpp"

namespace qrcuda::parametric {

// Takes as many scenarios as an engine holds from their starts to their results, and adds new
// starts, unless more scenarios follow and the old starts will do for those. Scenarios that do not
// end as solved are left as they were.
std::vector<Ending> predict_and_correct(const Study& study, Starts& starts,
                                        const scenarios::Plan& plan, scenarios::Engine& engine,
                                        const Scenarios& scenarios, bool more_follow);

}  // namespace qrcuda::parametric
