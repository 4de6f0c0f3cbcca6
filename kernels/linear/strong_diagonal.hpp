#pragma once

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {

// A column for each row of a structurally regular matrix, all different, and large entries where it
// can. Fill-reducing orders assume that pivots come from the diagonal, and on a mesh this choice
// also restores the symmetry of the pattern, however the model numbered its variables.
// It begins with the given columns, which are by row, with -1 for none.
std::vector<Index> strong_diagonal(const Matrix& matrix, std::vector<Index> given = {});

}  // namespace qrcuda::linear
