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
  Turn(Team& team, const Layout& layout) : team_(team), t_(layout), now_(team.progress()) {
    QRCUDA_EACH_LANE state_[l] = team.scalar(Standing)[l];
    QRCUDA_EACH_LANE last_[l] = team.scalar(Last)[l];
    QRCUDA_EACH_LANE is_stop_[l] = team.scalar(IsStop)[l];
  }

  void take() {
    now_.is_probing ? probe() : search();
    ++now_.turns;
    if (!any_open([](int) { return true; })) now_.need = Nothing;
    set_scalar(team_, Standing, state_);
    set_scalar(team_, Last, last_);
    team_.set_progress(now_);
  }

 private:
  using Lanes = double[Team::lanes];  // NOLINT(modernize-avoid-c-arrays)

  template <class Test>
  bool any_open(const Test& holds) {
    Lanes found;
    QRCUDA_EACH_LANE found[l] = (state_[l] == double{Open}) & holds(l) ? 1 : 0;
    return team_.any(found);
  }

  template <class Test>
  void end_where(Fate fate, const Test& holds) {
    const double ending = fate;
    QRCUDA_EACH_LANE state_[l] = (state_[l] == double{Open}) & holds(l) ? ending : state_[l];
  }

  void refactor() {
    Lanes sign;
    now_.shared = nullptr;
    factor(team_, t_.factor, sign);
    end_where(Refused, [&](int l) { return sign[l] * team_.scalar(Sign)[l] < 0; });
  }

  void search() {
    const Rules& rules = t_.rules;
    const bool has_sizes = now_.need >= Sizes;
    now_.is_fresh = now_.need == Jacobian;
    if (now_.is_fresh) refactor();
    Lanes strict = {}, length;
    if (has_sizes) add_sizes_of_intermediates(team_, t_, now_.shared);
    if (has_sizes) set_targets(team_, t_, strict);
    has_sizes ? solve<true>(team_, t_, now_.shared) : solve<false>(team_, t_, now_.shared);
    measure_correction(team_, t_, length);
    if (now_.turns == 0) note_prediction(strict, length);
    end_where(Refused, [&](int l) {
      return !has_contracted(length[l], last_[l], rules.step_tolerance) | !(strict[l] < endless());
    });
    if (has_sizes && try_probe(strict, length)) return;
    advance(team_, t_, state_);
    const double enough_for_stop = now_.turns > 0 ? endless() : rules.step_tolerance;
    end_where(Solved, [&](int l) { return (is_stop_[l] != 0) & (length[l] <= enough_for_stop); });
    if (now_.turns >= rules.most_turns) end_where(Refused, [](int) { return true; });
    now_.need = next_need(strict, length);
    QRCUDA_EACH_LANE last_[l] = length[l];
  }

  void note_prediction(const double* strict, const double* length) {
    Lanes error;
    QRCUDA_EACH_LANE error[l] =
        worse(strict[l] * (1 / t_.rules.tolerance), length[l] * (1 / t_.rules.step_tolerance));
    set_scalar(team_, PredictionError, error);
  }

  // The error that is left after this step, and the rate at which these factors would reduce it.
  // New ones leave about the square of a correction, and a tangent about that of its length.
  Need next_need(const double* strict, const double* length) {
    const double tolerance = t_.rules.tolerance, root_of_tolerance = sqrt(tolerance);
    Lanes rate, left, gain;
    if (now_.is_fresh) {
      QRCUDA_EACH_LANE rate[l] = 2 * worse(length[l], strict[l]);
    } else if (now_.turns == 0 && !now_.is_one_step) {
      QRCUDA_EACH_LANE rate[l] = sqrt(length[l]);
    } else {
      QRCUDA_EACH_LANE rate[l] = length[l] < last_[l] ? length[l] / last_[l] : 1;
    }
    QRCUDA_EACH_LANE left[l] = worse(length[l], strict[l]) * rate[l] * (now_.is_fresh ? 0.5 : 1);
    QRCUDA_EACH_LANE gain[l] = rate[l];
    for (int k = 1; k < t_.rules.cost_of_factors; ++k) QRCUDA_EACH_LANE gain[l] *= rate[l];
    const bool is_slow = any_open([&](int l) {
      const double second = left[l] > tolerance ? gain[l] : 1;
      const double third = left[l] > root_of_tolerance ? gain[l] : 1;
      const bool is_at_noise = worse(length[l], strict[l]) <= 1e-3 * tolerance;
      const bool lags = left[l] * gain[l] * second * third > 0.1 * t_.rules.rounding_level;
      return (lags & !is_at_noise) | (is_stop_[l] != 0);
    });
    if (is_slow && !now_.is_one_step) return Jacobian;
    return any_open([&](int l) { return left[l] > tolerance; }) && now_.need != Sizes ? Residuals
                                                                                      : Sizes;
  }

  // Once all the open lanes are ready for it.
  bool try_probe(const double* strict, const double* length) {
    const Rules& rules = t_.rules;
    const auto is_far = [&](int l) {
      const bool is_short = (strict[l] <= rules.tolerance) & (length[l] <= rules.step_tolerance);
      return (is_stop_[l] != 0) | !(is_short | (strict[l] <= rules.rounding_level));
    };
    if (any_open(is_far) || !any_open([](int) { return true; })) return false;
    Lanes looseness, doubt = {};
    measure_looseness(team_, t_, looseness);
    // Where a push takes a target, reaching it says little of the root, so that must stand already.
    const double most_for_push = now_.is_fresh ? endless() : rules.rounding_level;
    const auto is_early = [&](int l) {
      return (looseness[l] > 1) | ((looseness[l] > 0) & (strict[l] > most_for_push));
    };
    if (any_open(is_early)) return false;
    const bool has_pushes = any_open([&](int l) { return looseness[l] > 0; });
    has_pushes ? go_to_probe<true>(team_, t_, state_) : go_to_probe<false>(team_, t_, state_);
    if (has_pushes) expect_pushes(team_, t_, now_.shared, doubt);
    const double most_missed = doubt_of_miss(rules.tolerance, 1, rules.rounding_level);
    constexpr double most_after_push = 500;  // A small part of the push's own effect.
    QRCUDA_EACH_LANE last_[l] = looseness[l] > 0 ? most_after_push : most_missed;
    QRCUDA_EACH_LANE last_[l] = doubt[l] <= 1 ? last_[l] : 0;
    set_scalar(team_, Looseness, looseness);
    now_.is_probing = true;
    now_.need = Residuals;
    return true;
  }

  // A last doubt of 0 means that this probe can confirm nothing.
  void probe() {
    Lanes doubt;
    measure_misses(team_, t_, doubt);
    end_where(Solved, [&](int l) { return (doubt[l] <= 1) & (last_[l] > 0); });
    const double gain = now_.is_fresh || now_.turns >= t_.rules.most_turns ? 0 : 0.5;
    QRCUDA_EACH_LANE last_[l] = doubt[l] < gain * last_[l] ? doubt[l] : 0;
    if (any_open([&](int l) { return last_[l] > 0; })) return chase_targets();
    leave_probe(team_, t_);
    if (++now_.probes == 2) end_where(Refused, [](int) { return true; });
    // The others get one more try, with factors of their own.
    QRCUDA_EACH_LANE last_[l] = t_.rules.step_tolerance;
    now_.is_probing = now_.is_one_step = false;
    now_.need = Jacobian;
  }

  void chase_targets() {
    Lanes length, moves;
    solve<false>(team_, t_, now_.shared);
    measure_correction(team_, t_, length);
    QRCUDA_EACH_LANE last_[l] = length[l] <= t_.rules.step_tolerance ? last_[l] : 0;
    QRCUDA_EACH_LANE moves[l] = last_[l] > 0 ? state_[l] : double{Refused};
    advance_probe(team_, t_, moves);
  }

  Team& team_;
  const Layout& t_;
  Progress now_;
  Lanes state_, last_, is_stop_;
};

}  // namespace qrcuda::scenarios

#endif
