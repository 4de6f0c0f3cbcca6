#pragma once

#include "hosts/sweep/communicator.hpp"
#include "hosts/sweep/sink.hpp"
#include "plugin/host/sweep.hpp"

namespace qrcuda::sweep {

struct Rounds {
  const Cases& cases;
  size_t result_count;
  // How many chunks a rank may solve beyond the one after it last heard from the others.
  int staleness = 0;
  std::function<bool()> should_stop;
  // Whether the sink takes each chunk on a thread of its own, while the next is solved.
  bool overlaps = false;
};

// Solves the scenarios from `summary.finished` on, and counts them there. Ranks take chunks as they
// come free, and meet between rounds to exchange results and starts. Each gives its sink every row.
void run_rounds(const Rounds& rounds, plugin::Sweep& solver, Communicator& ranks, ChunkSink& sink,
                Summary& summary);

}  // namespace qrcuda::sweep
