#pragma once

#include "solver/parametric/atlas.hpp"
#include "solver/parametric/own_paths.hpp"

namespace qrcuda::parametric {

struct Survey {
  AnchorPointer last;           // Of the last scenario that has one; or null.
  std::vector<Region> regions;  // None once a path has changed its branch.
};

// Gives each scenario the root that its path leads to, though few follow theirs. The scenarios are
// divided into cells, and each round solves the cells' corners and halves them. A cell whose
// corners lie on one sheet of roots, with no other sheet near, guides the corners of its halves,
// and in the end all its other rows. The rounds depend on the scenarios alone.
Survey solve_in_rounds(const Study& study, Steps& steps, OwnPaths& paths,
                       const Scenarios& scenarios);

}  // namespace qrcuda::parametric
