#pragma once

#include "kernels/cpu/tape_cache.hpp"
#include "kernels/scenarios/engine.hpp"

namespace qrcuda::cpu {

// A slot is a cache line.
inline constexpr int scenario_width = 8;

// One tile, for one thread.
std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                        TapeCache& tapes);

}  // namespace qrcuda::cpu
