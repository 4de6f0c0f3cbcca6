#pragma once

#include "codegen/tape.hpp"

namespace qrcuda::codegen {

// A program in stages, for machine code that has only arithmetic and leaves each stage's calls to a
// tape. What passes between them has a home in one of the tape's registers.
struct Stages {
  Stages(const Program& program, const Tables* tables);

  struct Stage {
    // In order: the values to compute, and any others to put in their homes or the outputs.
    std::vector<Value> values;
    Tape calls;  // After those.
  };

  std::vector<Stage> list;
  std::vector<int> stage_of;   // By value: where it is computed; -1 for a leaf or a call.
  std::vector<Index> home_of;  // By value, or -1.
  Index home_count = 0;
};

}  // namespace qrcuda::codegen
