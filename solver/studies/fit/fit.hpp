#pragma once

#include "solver/studies/problems.hpp"
#include "solver/studies/setting.hpp"

namespace qrcuda::studies {

// Least squares within the parameters' bounds. Throws InputError if the system is not square, or
// the measurements are too few.
Fitting fit(const Setting& setting, const State& state, const FitProblem& problem);

}  // namespace qrcuda::studies
