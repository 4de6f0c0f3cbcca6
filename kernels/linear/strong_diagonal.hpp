#pragma once

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {

// A column for each row of a structurally regular matrix, all different, and large entries where it
// can. Fill-reducing orders assume that pivots come from the diagonal, and on a mesh this choice
// also restores the symmetry of the pattern, however the model numbered its variables.
std::vector<Index> strong_diagonal(const Matrix& matrix);

}  // namespace qrcuda::linear
