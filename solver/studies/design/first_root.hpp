#pragma once

#include "solver/studies/design/program.hpp"

namespace qrcuda::studies {

struct FirstRoot {
  Report report;
  Vector values;                 // By variable.
  std::vector<Index> decisions;  // The named ones first.
};

// A point near the start that solves the equalities, and decisions that make them square there. The
// inequalities and the other variables' bounds need not hold yet.
FirstRoot find_first_root(Program& program);

}  // namespace qrcuda::studies
