#ifndef QRCUDA_TILE_NEWTON
#define QRCUDA_TILE_NEWTON

// Newton's method on a tile of scenarios, a turn for each evaluation. The host and the device
// compile this same text.
//
// A scenario is refused unless its corrections contract, its own factors keep the determinant's
// sign, and the probe confirms its root. Old or shared factors serve for as long as that is cheaper
// than new ones. They miss the probe's targets, so their chord steps go on there until those are
// met: the evidence is that the rows reach them, and not how the point was found.
#ifndef QRCUDA_TILE_PROBE
#include "kernels/scenarios/tile_probe.hpp"
#endif

namespace qrcuda::scenarios {

// All members of the team come to the same decisions, each on its own copy of the state.
template <class Team>
class Turn {
 public:
  Turn(Team& team, const Layout& layout)
      : team_(team),
        t_(layout),
        now_(team.progress()),
        state_(team.scalar(Standing)),
        last_(team.scalar(Last)),
        is_stop_(team.scalar(IsStop)) {}

  void take() {
    now_.is_probing ? probe() : search();
    ++now_.turns;
    if (!any_open([](int) { return true; })) now_.need = Nothing;
    set_scalar(team_, Standing, state_);
    set_scalar(team_, Last, last_);
    team_.set_progress(now_);
  }

 private:
  using Lanes = scenarios::Lanes<Team>;

  template <class Test>
  bool any_open(const Test& holds) {
    Lanes found;
    QRCUDA_EACH_LANE found[l] = both(state_[l] == double{Open}, holds(l)) ? 1 : 0;
    return team_.any(found);
  }

  template <class Test>
  void end_where(Fate fate, const Test& holds) {
    const double ending = fate;
    QRCUDA_EACH_LANE state_[l] = both(state_[l] == double{Open}, holds(l)) ? ending : state_[l];
  }

  void refactor() {
    now_.shared = nullptr;
    const Lanes sign = factor(team_, t_.factor);
    const double* wanted = team_.scalar(Sign);
    end_where(Refused, [&](int l) { return sign[l] * wanted[l] < 0; });
  }

  void search() {
    const Rules rules = t_.rules;
    const bool has_sizes = scenarios::has_sizes(now_.need);
    now_.is_fresh = has_slopes(now_.need);
    if (now_.is_fresh) refactor();
    if (has_sizes) add_sizes_of_intermediates(team_, t_, now_.shared);
    const Lanes strict = has_sizes ? set_targets(team_, t_) : Lanes(0.0);
    has_sizes ? solve<true>(team_, t_, now_.shared) : solve<false>(team_, t_, now_.shared);
    const Lanes length = measure_correction(team_, t_);
    if (now_.turns == 0) note_prediction(strict, length);
    end_where(Refused, [&](int l) {
      return !both(has_contracted(length[l], last_[l], rules.step_tolerance),
                   strict[l] < endless());
    });
    if (has_sizes && try_probe(strict, length)) return;
    advance(team_, t_, state_);
    const double enough_for_stop = now_.turns > 0 ? endless() : rules.step_tolerance;
    end_where(Solved, [&](int l) { return both(is_stop_[l] != 0, length[l] <= enough_for_stop); });
    if (now_.turns >= rules.most_turns) end_where(Refused, [](int) { return true; });
    now_.need = next_need(strict, length);
    QRCUDA_EACH_LANE last_[l] = length[l];
  }

  void note_prediction(const double* strict, const double* length) {
    Lanes error;
    const double for_rows = 1 / t_.rules.tolerance, for_steps = 1 / t_.rules.step_tolerance;
    QRCUDA_EACH_LANE error[l] = worse_magnitude(strict[l] * for_rows, length[l] * for_steps);
    set_scalar(team_, PredictionError, error);
  }

  // The error that is left after this step, and the rate at which these factors would reduce it.
  // New ones leave about the square of a correction, and a tangent about that of its length.
  Need next_need(const double* strict, const double* length) {
    const double tolerance = t_.rules.tolerance, enough = 0.1 * t_.rules.rounding_level;
    Lanes error, rate, left;
    QRCUDA_EACH_LANE error[l] = worse_magnitude(length[l], strict[l]);
    if (now_.is_fresh) {
      QRCUDA_EACH_LANE rate[l] = 2 * error[l];
    } else if (now_.turns == 0 && !now_.is_one_step) {
      QRCUDA_EACH_LANE rate[l] = sqrt(length[l]);
    } else {
      QRCUDA_EACH_LANE rate[l] = length[l] < last_[l] ? length[l] / last_[l] : 1;
    }
    const double part = now_.is_fresh ? 0.5 : 1;
    QRCUDA_EACH_LANE left[l] = error[l] * rate[l] * part;
    Lanes gain = rate;  // In the turns that one with new factors is worth.
    for (int k = 1; k < t_.rules.cost_of_factors; ++k) QRCUDA_EACH_LANE gain[l] *= rate[l];
    const bool is_slow = any_open([&](int l) {
      const double second = left[l] > tolerance ? gain[l] : 1;
      const double third = left[l] * left[l] > tolerance ? gain[l] : 1;
      const bool is_above_noise = error[l] > 1e-3 * tolerance;
      return either(both(left[l] * gain[l] * second * third > enough, is_above_noise),
                    is_stop_[l] != 0);
    });
    const bool is_far = any_open([&](int l) { return left[l] > tolerance; });
    if (is_slow && !now_.is_one_step) return is_far && !now_.is_anchor ? Slopes : Jacobian;
    return is_far && now_.need != Sizes ? Residuals : Sizes;
  }

  // Where a push takes a target, reaching it says little of the root, so that must stand already.
  bool is_early(const double* strict, const double* looseness) {
    if (any_open([&](int l) { return looseness[l] > 1; })) return true;
    const double level = t_.rules.rounding_level;
    if (!any_open([&](int l) { return both(looseness[l] > 0, strict[l] > level); })) return false;
    if (!now_.is_fresh) return true;
    const Lanes far_pushes = find_far_pushes(team_, t_);
    return any_open([&](int l) { return both(far_pushes[l] > 0, strict[l] > level); });
  }

  // Once all the open lanes are ready for it.
  bool try_probe(const double* strict, const double* length) {
    const Rules rules = t_.rules;
    const auto is_far = [&](int l) {
      const bool is_short = both(strict[l] <= rules.tolerance, length[l] <= rules.step_tolerance);
      return either(is_stop_[l] != 0, !either(is_short, strict[l] <= rules.rounding_level));
    };
    if (any_open(is_far) || !any_open([](int) { return true; })) return false;
    const Lanes looseness = measure_looseness(team_, t_, strict);
    if (is_early(strict, looseness)) return false;
    const bool has_pushes = any_open([&](int l) { return looseness[l] > 0; });
    has_pushes ? go_to_probe<true>(team_, t_, state_, now_.is_fresh)
               : go_to_probe<false>(team_, t_, state_, now_.is_fresh);
    // A push only asks whether a row responds, and old slopes do not say to its last digit how
    // much.
    const double leeway = now_.is_fresh ? 0 : 0.05;
    const Lanes effect = has_pushes ? expect_pushes(team_, t_, now_.shared, leeway) : Lanes(0.0);
    const double most_missed = miss_ratio(rules.tolerance, 1, rules.rounding_level);
    // Old factors may miss by a part of the targets, and of the pushes' effects.
    QRCUDA_EACH_LANE last_[l] = looseness[l] > 0 ? 100 + 0.5 * effect[l] : most_missed;
    QRCUDA_EACH_LANE last_[l] = effect[l] >= 0 ? last_[l] : 0;
    set_scalar(team_, Looseness, looseness);
    now_.is_probing = true;
    now_.need = Residuals;
    return true;
  }

  // A last error ratio of 0 means that this probe can confirm nothing.
  void probe() {
    const Lanes ratio = measure_misses(team_, t_);
    end_where(Solved, [&](int l) { return both(ratio[l] <= 1, last_[l] > 0); });
    const double gain = now_.is_fresh || now_.turns >= t_.rules.most_turns ? 0 : 0.5;
    QRCUDA_EACH_LANE last_[l] = ratio[l] < gain * last_[l] ? ratio[l] : 0;
    if (any_open([&](int l) { return last_[l] > 0; })) return chase_targets();
    leave_probe(team_, t_);
    if (++now_.probes == 2) end_where(Refused, [](int) { return true; });
    // The others get one more try, with factors of their own.
    last_ = Lanes(t_.rules.step_tolerance);
    now_.is_probing = now_.is_one_step = false;
    now_.need = Jacobian;
  }

  void chase_targets() {
    Lanes moves;
    solve<false>(team_, t_, now_.shared);
    const Lanes length = measure_correction(team_, t_);
    const double longest = t_.rules.step_tolerance;
    QRCUDA_EACH_LANE last_[l] = length[l] <= longest ? last_[l] : 0;
    QRCUDA_EACH_LANE moves[l] = last_[l] > 0 ? state_[l] : double{Refused};
    advance_probe(team_, t_, moves);
  }

  Team& team_;
  const Layout& t_;
  Progress now_;
  Lanes state_, last_;
  const double* is_stop_;
};

}  // namespace qrcuda::scenarios

#endif
