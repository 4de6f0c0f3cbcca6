#pragma once

#include "core/system/structure/batch.hpp"

namespace qrcuda {

// Minima, maxima and linear tables are smooth in pieces, with a corner between neighbours. This is
// the piece that each of a batch's is on, at a point whose intermediates are assigned.
using Pieces = std::vector<int>;
Pieces pieces_at(const Batch& batch, std::span<const double> point);

// Whether some corner lies between two points, but no two corners of one operation. Where a curve
// folds at a corner its determinant changes sign, and one table's next corner could change it back.
bool are_across_corners(const Pieces& first, const Pieces& second);

}  // namespace qrcuda
