#pragma once

#include "core/system/state.hpp"
#include "core/system/system.hpp"
#include "solver/monitor.hpp"
#include "solver/options.hpp"

namespace qrcuda::measure {

// Runs "saturation" or "evaluate" at the state's point, and returns the JSON of docs/benchmarks.md.
std::string run(std::string_view benchmark, const System& system, const State& state,
                const Options& options, const Monitor& monitor);

}  // namespace qrcuda::measure
