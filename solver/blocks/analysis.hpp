#pragma once

#include "core/system/structure/schedule.hpp"
#include "solver/report.hpp"

namespace qrcuda {

// Converged if the matching covers every row and unknown, and otherwise what is wrong.
Status structural_status(const Incidence& incidence, const Matching& matching);

// Free variables that, if they were fixed, would leave a square system; none if no choice would.
std::vector<Index> spare_variables(const System& system, const State& state);

// All that follows from which variables are fixed and which equations are included. It is kept for
// as long as they stay so.
class Analysis {
 public:
  Analysis(const System& system, const State& state);

  bool fits(const State& state) const {
    return state.fixed == fixed_ && state.included == included_;
  }
  // Adds the counts of equations, forms, blocks and levels.
  void describe(Report& report) const;
  // In the user's terms, without intermediates. `runs` is by the schedule's blocks.
  BlockList list_blocks(std::span<const BlockRun> runs) const;

  // The pattern and the matching are large, and are kept only to explain a status other than
  // Converged.
  Incidence incidence;
  Matching matching;
  const Status status;
  const Schedule schedule;           // Empty unless the status is Converged.
  const std::vector<Index> checked;  // The equations that a solution has to satisfy.

 private:
  void count_blocks();

  const System& system_;
  Flags fixed_, included_;
  Index forms_ = 0, blocks_ = 0, largest_block_ = 0, levels_ = 0, widest_level_ = 0;
};

}  // namespace qrcuda
