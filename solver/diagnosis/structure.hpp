#pragma once

#include "solver/diagnosis/wording.hpp"

namespace qrcuda::diagnosis {

Finding describe_counts(const Incidence& incidence);

// For a system whose matching is not perfect: the counts, and the parts with too many and too few
// equations, with the variables that could be freed or fixed to mend them.
std::vector<Finding> explain_structure(const System& system, const State& state,
                                       const Incidence& incidence, const Imbalance& imbalance,
                                       const Wording& wording);

}  // namespace qrcuda::diagnosis
