#pragma once

#include "solver/rescue/block.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {

// A problem's one block, ready for the rescue methods.
struct Bench {
  explicit Bench(Problem of) : problem(std::move(of)) { block.allow(1e9); }

  Problem problem;
  Incidence incidence = find_incidence(problem.system, problem.state);
  Schedule schedule = make_schedule(incidence, match(incidence));
  Options options;
  Monitor monitor;
  Workspace work{problem.system, problem.state, incidence, options, monitor};
  cpu::CpuBackend cpu{problem.system, 1};
  Judge judge{work, cpu};
  rescue::Block block{BatchPacker(problem.system).pack(schedule, std::vector<Index>{0}), work, cpu,
                      judge};
  rescue::Vector x = work.point_of(block.batch);
};

}  // namespace qrcuda::test
