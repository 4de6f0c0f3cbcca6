#pragma once

#include "kernels/cpu/scenario_pass.hpp"
#include "kernels/scenarios/engine.hpp"

namespace qrcuda::cpu {

// For one thread, with as many tiles as its cache holds. The passes must outlive it.
std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                        ScenarioPasses& passes);

}  // namespace qrcuda::cpu
