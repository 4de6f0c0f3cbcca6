#pragma once

#include <deque>

#include "solver/continuation/line.hpp"
#include "solver/parametric/engine_pool.hpp"
#include "solver/solver.hpp"

namespace qrcuda::parametric {

// Takes steps from anchors to verdicts: in tiles where there are pivots for them, and otherwise
// with the follower and the single solver.
class Steps {
 public:
  Steps(Study& study, Solver& solver, std::vector<std::string>& notes);

  // Until this is called, nothing else may be. It is by variable.
  void set_own_start(std::span<const double> values);
  // At least so many, one for each thread. They are asked for before the threads start.
  std::deque<continuation::Line>& lines(size_t count);
  continuation::Line& line() { return lines(1)[0]; }

  // At a root, by variable. Null if the Jacobian is singular there.
  std::shared_ptr<Anchor> make_anchor(std::span<const double> values, bool with_tangents = true);
  void add_tangents(Anchor& anchor);
  void choose_pivots(const Anchor& anchor);
  void leave_tiles(std::string note);
  bool may_use_tiles() const { return may_use_tiles_; }
  // One scenario, as the solver solves again from the base case.
  Report solve_again(const Scenarios& scenario);
  bool has_tiles() const { return may_use_tiles_ && pool.is_ready(); }

  // Those that end as solved have their rows filled in, but for their statuses and routes.
  void take(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted);

  // The single solver on one scenario, from these values, which it leaves at its last point.
  Report search(std::vector<double>& values, std::span<const double> inputs,
                const Options& options);
  // From the root that it has left, fills in a row.
  void fill(const Scenarios& scenario, std::span<const double> values, const Report& report);
  // The single solver, from the end of a path. The row is filled in whatever its outcome, but the
  // step ends as solved only if the root is that path's.
  void confirm(Step& step, const Scenarios& scenarios, Anchors wanted);

  // The options for a search with the whole effort; with a hundredth of it; and for a row beyond
  // the end of its path, which on a large model gets only a few iterations.
  Options whole_search() const;
  Options short_search() const;
  Options last_resort() const;
  scenarios::Work work() const;

 private:
  void take_in_tiles(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted);
  void take_alone(Step& step, const Scenarios& scenarios, Anchors wanted);

  Study& study_;
  const Batch& batch_;
  Solver& solver_;
  std::vector<std::string>& notes_;
  cpu::CpuBackend& cpu_;
  std::vector<double> own_start_;
  std::deque<continuation::Line> lines_;
  bool may_use_tiles_ = true;
  int useless_choices_ = 0;  // Of pivots, in a row.
  scenarios::Work work_alone_;

 public:
  EnginePool pool;
  std::int64_t solved_alone = 0;
};

// The first findings of a failure.
std::string gist_of(const Report& report);

}  // namespace qrcuda::parametric
