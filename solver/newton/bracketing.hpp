#pragma once

#include <functional>
#include <vector>

namespace qrcuda {

// NaN outside its domain.
using ScalarFunction = std::function<double(double)>;

// Scans [lower, upper] at every scale and returns points at or near roots, nearest to `start`
// first: sign changes narrowed by Brent's method, then dips of |f|. A pole or a jump also changes
// sign, so the caller must check each.
std::vector<double> root_candidates(const ScalarFunction& f, double start, double scale,
                                    double lower, double upper);

}  // namespace qrcuda
