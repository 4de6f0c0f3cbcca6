#pragma once

#include "kernels/cpu/shared_calls.hpp"
#include "kernels/scenarios/engine.hpp"

namespace qrcuda::cpu {

// A slot is a cache line.
inline constexpr int scenario_width = 8;

// What the engines of one sweep have in common.
struct ScenarioTapes {
  ScenarioTapes(const Batch& batch, TapeCache& tapes)
      : residual(share_calls(batch, false, tapes)), gradient(share_calls(batch, true, tapes)) {}

  SharedCalls residual, gradient;
};

// One tile, for one thread. The tapes must outlive it.
std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                        const ScenarioTapes& tapes);

}  // namespace qrcuda::cpu
