#pragma once

#include "solver/rescue/chain.hpp"
#include "solver/single_equations.hpp"

namespace qrcuda::rescue {

// Works on the blocks that Newton has failed on, within one allowance of effort for a whole solve.
// Only failures are charged to it, so any number of hard blocks can be solved.
class Rescuer {
 public:
  Rescuer(Workspace& work, const Schedule& schedule, BatchPacker& packer, cpu::CpuBackend& cpu,
          Judge& judge);

  // On success the block's values are its root.
  std::optional<Root> solve(const Failure& failure);

  // Gives the blocks that a failing one depends on their other roots, nearest first, until `retry`
  // succeeds in solving all that follows the block that it is passed. Returns that block; otherwise
  // all values are as they were.
  std::optional<Index> go_back(const Failure& failure, const std::function<bool(Index)>& retry);

 private:
  bool may_try(const Failure& failure) const;
  std::vector<Index> blocks_before(Index block) const;
  std::vector<Vector> other_roots(Index block);
  Vector start_of(const Block& block) const;

  Workspace& work_;
  const Schedule& schedule_;
  BatchPacker& packer_;
  cpu::CpuBackend& cpu_;
  Judge& judge_;
  double allowance_;
  bool is_going_back_ = false;
};

}  // namespace qrcuda::rescue
