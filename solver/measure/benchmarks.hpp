#pragma once

#include "solver/monitor.hpp"
#include "solver/options.hpp"
#include "system/state.hpp"
#include "system/system.hpp"

namespace qrcuda::measure {

// Runs "saturation" or "evaluate" at the state's point, and returns the JSON of docs/benchmarks.md.
std::string run(std::string_view benchmark, const System& system, const State& state,
                const Options& options, const Monitor& monitor);

}  // namespace qrcuda::measure
