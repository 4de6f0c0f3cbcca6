#pragma once

#include "solver/parametric/own_paths.hpp"

namespace qrcuda::parametric {

// Gives each scenario the root that its path leads to, though few follow theirs. The scenarios are
// divided into cells, and each round solves the cells' corners and halves them. A cell whose
// corners lie on one sheet of roots, with no other sheet near, guides the corners of its halves,
// and in the end all its other rows. The rounds depend on the scenarios alone.
//
// Returns the anchor of the last scenario that has one; or null.
AnchorPointer solve_in_rounds(const Study& study, Steps& steps, OwnPaths& paths,
                              const Scenarios& scenarios);

}  // namespace qrcuda::parametric
