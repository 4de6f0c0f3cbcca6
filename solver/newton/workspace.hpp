#pragma once

#include <mutex>
#include <optional>

#include "core/support/stopwatch.hpp"
#include "kernels/evaluator.hpp"
#include "solver/monitor.hpp"
#include "solver/options.hpp"
#include "solver/report.hpp"

namespace qrcuda {

// A block that was not solved. Its variables are left where the search ended.
struct Failure {
  Index block;
  Status status;
  // A root that only the bounds rule out: its value for the block's variable in this place.
  std::optional<double> root_out_of_bounds;
  Index place_out_of_bounds = 0;
  bool may_have_left_basin = false;  // See Proposal.
};

// What all parts of one solve share. Values and the box cover the intermediates too; threads write
// only the values of their own blocks.
class Workspace {
 public:
  // Moves the unknowns into their bounds.
  Workspace(const System& of, const State& state, const Incidence& incidence,
            const Options& settings, const Monitor& monitor);

  Box box_of(const Batch& batch) const;
  std::vector<double> point_of(const Batch& batch) const;
  void store(const Batch& batch, std::span<const double> point);

  // Why the solve has to end now, if it has.
  std::optional<Status> stop_reason() const;
  // Whether a host reads `values` whenever progress is reported.
  bool shows_values() const { return monitor_.wants_values; }
  void report_solved(Index equations);
  void report_iteration(int iteration, double residual, bool on_gpu);

  const System& system;
  const Options& options;
  const int threads;
  std::vector<double> values;
  std::vector<double> start;  // The values before any block was solved.
  Box box;
  // Of each block's determinant at its root, by its first variable; 0 where that is not known.
  std::vector<std::int8_t> signs;

 private:
  void report_progress();

  const Monitor& monitor_;
  Stopwatch clock_;
  std::mutex progress_mutex_;
  Progress progress_;
};

}  // namespace qrcuda
