#pragma once

#include "kernels/scenarios/engine.hpp"
#include "solver/parametric/anchor.hpp"
#include "solver/parametric/study.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::parametric {

enum class Ending { Open, Solved, PoorPivots, Hard };

// One step along a sheet of roots: from an anchor to other inputs.
struct Step {
  static constexpr int no_row = -1;

  const Anchor* from;
  const double* inputs;
  int row = no_row;  // Of the scenarios. Without one, it is a stop on the way to a row.
  const double* hermite = nullptr;  // Of the predictor.

  Ending ending = Ending::Open;
  double prediction_error = 0;     // In tolerances.
  std::shared_ptr<Anchor> anchor;  // Where it ended, if that is asked for.
};

// What steps are to leave behind, besides their rows' results.
enum class Anchors {
  None,
  Rough,  // With tangents from the last factors, which will do for a further step.
  Exact,  // A row's has those of its root, for interpolation.
};

// Rows that are all one step from an anchor, and that leave only their results behind.
struct Flock {
  const Anchor* from;
  std::span<const int> rows;
  const double* hermite = nullptr;
  const double* factors = nullptr;  // To share; see scenarios::Predictor.
  bool finds_tangents = false;      // With those, in place of the anchor's.
  std::span<const double> middle;   // The point for those, if it is not the anchor's.
};

// A row of a flock that has not been solved.
struct Straggler {
  int row, flock;
};

// Fills an engine with scenarios, runs it, and reads their results. One thread uses it at a time.
class Launcher {
 public:
  // All three must outlive it.
  Launcher(const Study& study, const scenarios::Plan& plan, scenarios::Engine& engine);

  // As many as the engine holds. Those that end as solved have their outputs and sensitivities
  // filled in.
  void take(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted);
  // Any number. It counts the flocks' rows as one list, and takes those from `first` to `last`. The
  // solved ones have their statuses and routes filled in too.
  std::vector<Straggler> take(std::span<const Flock> flocks, size_t first, size_t last,
                              const Scenarios& scenarios);

  // The whole point of the first row that it has solved since this was last emptied.
  std::vector<double> sample;

 private:
  int count() const { return static_cast<int>(rows_.size()); }
  bool has_results(int k) const { return endings_[k] == Ending::Solved && rows_[k] >= 0; }

  void clear();
  void start_from(const Flock& flock, bool is_anchor);
  template <class InputsOf>
  void add(std::span<const int> rows, const InputsOf& inputs_of);
  void fill_tile();
  void run(const Scenarios& scenarios);
  void run_flocks(std::span<const Flock> flocks, const Scenarios& scenarios,
                  std::vector<Straggler>& stragglers);
  void tell_poor_pivots();
  bool has_small_backward_error(int k);

  template <class Place>
  void read(std::span<const int> slots, const Place& place);
  std::span<const double> read(std::span<const int> slots);
  std::vector<int> slots_of(int array, std::span<const Index> variables, Index size) const;
  void read_results(const Scenarios& scenarios);
  bool holds_other_equations(std::span<const double> values);
  void read_slopes(std::span<Step> anchored, const Scenarios& scenarios, bool refactors);
  void read_tangents(int input, std::span<Step> steps);
  void read_sensitivities(int input, const Scenarios& scenarios);
  void blank_kinks(const Scenarios& scenarios);
  void begin_anchors(std::span<Step> steps);

  const Study& study_;
  const scenarios::Plan& plan_;
  const Batch& batch_;
  scenarios::Engine& engine_;
  // The outputs, and then the variables of the inequalities, which come back together.
  std::vector<int> result_slots_;
  std::vector<size_t> unmoved_outputs_;
  std::optional<Verifier> verifier_;

  std::vector<scenarios::Predictor> starts_;
  std::vector<std::pair<int, int>>
      flock_ends_;         // By start: its flock, and the lane after its last.
  std::vector<int> rows_;  // By lane.
  std::vector<Ending> endings_;
  std::vector<double*> places_;
  std::vector<double> values_;  // What was read last.
};

}  // namespace qrcuda::parametric
