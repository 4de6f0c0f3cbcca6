#pragma once

#include "solver/parametric/steps.hpp"

namespace qrcuda::parametric {

// Solves rows that anchors guide. They share factors where that proves cheaper than their own.
std::vector<Straggler> solve_flocks(const Study& study, Steps& steps, std::vector<Flock> flocks,
                                    const Scenarios& scenarios);

// Solves the rows whose whole path is one step from the base case, with its factors alone, and
// returns the others, in order. It leaves the rest untried where a few show that another way is
// cheaper.
std::vector<int> solve_from_base(Steps& steps, const Anchor& base, std::span<const int> rows,
                                 const Scenarios& scenarios);

}  // namespace qrcuda::parametric
