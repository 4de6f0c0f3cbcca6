#pragma once

#include "solver/diagnosis/wording.hpp"

namespace qrcuda::diagnosis {

// The model's own variables that the rows use, directly or through intermediates.
std::vector<Index> variables_behind(const System& system, std::vector<Index> rows);

Finding describe_counts(const Incidence& incidence);

// For a system whose matching is not perfect: the counts, and the parts with too many and too few
// equations, with the variables that could be freed or fixed to mend them.
std::vector<Finding> explain_structure(const System& system, const State& state,
                                       const Incidence& incidence, const Imbalance& imbalance,
                                       const Wording& wording);

}  // namespace qrcuda::diagnosis
