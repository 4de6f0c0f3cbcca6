#pragma once

#include "solver/newton/workspace.hpp"

namespace qrcuda::diagnosis {

// The incidence matrix in block-triangular order, with the failing blocks marked.
std::string draw_blocks(const System& system, const Schedule& schedule,
                        std::span<const Failure> failures);

// For a system that has no blocks: its over- and under-determined parts, marked.
std::string draw_imbalance(const System& system, const Incidence& incidence,
                           const Imbalance& imbalance);

}  // namespace qrcuda::diagnosis
