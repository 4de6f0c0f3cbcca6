#pragma once

#include "solver/parametric/lockstep.hpp"
#include "solver/parametric/study.hpp"

namespace qrcuda::parametric {

// What steps are to leave behind, besides their rows' results.
enum class Anchors {
  None,
  Rough,  // With tangents from the last factors, which will do for a further step.
  Exact,  // A row's has those of its root, for interpolation.
};

// Takes as many steps as an engine holds, and fills in the outputs and sensitivities of those that
// end as solved.
void predict_and_correct(const Study& study, const scenarios::Plan& plan, scenarios::Engine& engine,
                         std::span<Step> steps, const Scenarios& scenarios, Anchors wanted);

}  // namespace qrcuda::parametric
