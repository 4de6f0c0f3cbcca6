#pragma once

#include <mutex>

#include "kernels/cpu/backend.hpp"
#include "solver/newton/convergence.hpp"
#include "solver/newton/workspace.hpp"

namespace qrcuda {

struct Verdict {
  bool is_root = false;
  bool is_singular = false;  // The root may be one of a family.
  int precise_steps = 0;     // In ball arithmetic.
  // Why a point that looks like a root is none, by the System's numbers.
  std::vector<Index> fading_rows;  // They come near their targets, and never there.
  std::vector<Index> runaways;     // Variables.
  std::vector<Index> rows_near_zero_over_zero;
};

// Decides whether a point is a root; nothing else does. A probe confirms the usual one, at which
// the Jacobian is regular and the rows are smooth. Any other gets a closer look.
class Judge {
 public:
  Judge(Workspace& work, cpu::CpuBackend& cpu) : work_(work), cpu_(cpu) {}

  // Of the workspace's values for a block. A closer look leaves a root there refined, and any other
  // point as it was. Threads may ask about different blocks.
  Verdict decide(std::span<const Index> rows, std::span<const Index> unknowns,
                 const Proposal& proposal);

  // Why a block's search failed, if it ended at such a point. It changes no value.
  Verdict find_faults(std::span<const Index> rows, std::span<const Index> unknowns);

 private:
  Batch pack(std::span<const Index> rows, std::span<const Index> unknowns);

  Workspace& work_;
  cpu::CpuBackend& cpu_;
  std::mutex mutex_;
  std::optional<BatchPacker> packer_;
};

}  // namespace qrcuda
