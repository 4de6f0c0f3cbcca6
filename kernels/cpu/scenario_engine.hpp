#pragma once

#include "kernels/cpu/scenario_pass.hpp"
#include "kernels/scenarios/engine.hpp"

namespace qrcuda::cpu {

// What the engines of one sweep have in common.
struct ScenarioPasses {
  ScenarioPasses(const scenarios::Plan& plan, TapeCache& tapes)
      : residual(plan.batch, plan.at, false, tapes), gradient(plan.batch, plan.at, true, tapes) {}

  ScenarioPass residual, gradient;
};

// One tile, for one thread. The passes must outlive it.
std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                        const ScenarioPasses& passes);

}  // namespace qrcuda::cpu
