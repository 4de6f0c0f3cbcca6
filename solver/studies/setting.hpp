#pragma once

#include "core/support/stopwatch.hpp"
#include "solver/solver.hpp"

namespace qrcuda::studies {

// What a study works with.
struct Setting {
  std::optional<Status> stop_reason() const {
    if (monitor.should_stop && monitor.should_stop()) return Status::Interrupted;
    if (clock.seconds() > options.time_limit) return Status::TimeLimit;
    return std::nullopt;
  }

  const System& system;
  const Names& names;
  Solver& solver;
  Options options;
  Monitor monitor;
  Stopwatch clock;
};

}  // namespace qrcuda::studies
