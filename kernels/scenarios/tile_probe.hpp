#ifndef QRCUDA_TILE_PROBE
#define QRCUDA_TILE_PROBE

// The test of probe_rules.hpp on a tile of scenarios. The host and the device compile this same
// text.
#ifndef QRCUDA_PROBE_RULES
#include "kernels/probe_rules.hpp"
#endif
#ifndef QRCUDA_TILE_ALGEBRA
#include "kernels/scenarios/tile_algebra.hpp"
#endif

namespace qrcuda::scenarios {

template <class Team>
void add_sizes_of_intermediates(Team& team, const Layout& t, const double* shared) {
  const auto add_to = [&](int row) {
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      const int j = t.columns[k];
      if (j == row || j < t.free_count || j >= t.unknowns) continue;
      const Lanes<Team> slope = slope_at(team, t, shared, k);
      double *size = team[t.at.size + row], *part = team[t.at.size + j];
      QRCUDA_EACH_LANE size[l] += fabs(slope[l]) * part[l];
    }
  };
  each_intermediate(team, t, add_to);
  for (int row = team.member; row < t.free_count && t.stages > 0; row += team.members) add_to(row);
}

// Also gives the worst residual, relative to its row's size.
template <class Team>
Lanes<Team> set_targets(Team& team, const Layout& t) {
  const double level = t.rules.rounding_level;
  Lanes<Team> worst(0.0);
  for (int row = team.member; row < t.free_count; row += team.members) {
    const double *residual = team[t.at.residual + row], *size = team[t.at.size + row];
    double* target = team[t.at.target + row];
    QRCUDA_EACH_LANE target[l] = probe_target(row, residual[l], size[l], level);
    QRCUDA_EACH_LANE worst[l] = worse_magnitude(worst[l], relative_error(residual[l], size[l]));
  }
  for (int row = t.free_count + team.member; row < t.unknowns; row += team.members)
    team.pack(t.at.target + row) = team.pack(t.at.zero);
  team.take_worst(worst);
  return worst;
}

// The greatest grade(lane, value, correction, shift, nominal) of each lane's unknowns.
template <class Team, class Grade>
Lanes<Team> worst_grade(Team& team, const Layout& t, const Grade& grade) {
  Lanes<Team> worst(0.0);
  for (int j = team.member; j < t.free_count; j += team.members) {
    const double *x = team[t.at.point + j], *negated = team[t.at.correction + j];
    const double* shift = team[t.at.shift + j];
    const double nominal = t.nominal[j];
    QRCUDA_EACH_LANE {
      const double own = grade(l, x[l], -negated[l], shift[l], nominal);
      worst[l] = own > worst[l] ? own : worst[l];
    }
  }
  team.take_worst(worst);
  return worst;
}

// Gives 2 where it is too early to probe, and else 1 where an unknown is loose, or 0.
template <class Team>
Lanes<Team> measure_looseness(Team& team, const Layout& t, const double* strict) {
  const double level = t.rules.rounding_level;
  return worst_grade(team, t, [&](int l, double x, double step, double shift, double nominal) {
    const bool is_early =
        either(!is_slight(x, step, shift), may_lose_rank(strict[l], level, x, shift, nominal));
    return is_early ? 2.0 : is_loose(x, step, shift) ? 1.0 : 0.0;
  });
}

// Gives 1 where an unknown would be pushed far. It is too dear to be a grade of looseness.
template <class Team>
Lanes<Team> find_far_pushes(Team& team, const Layout& t) {
  return worst_grade(team, t, [](int, double x, double correction, double shift, double nominal) {
    return is_far_push(probe_push(x, correction, shift, nominal), shift) ? 1.0 : 0.0;
  });
}

// Moves the open lanes to their probes. The shift becomes the way there from the corrected point.
// With pushes, the two arrays of partial results become those and the moves.
template <bool with_pushes, class Team>
void go_to_probe(Team& team, const Layout& t, const double* state, bool is_fresh) {
  for (int j = team.member; j < t.free_count; j += team.members) {
    double *x = team[t.at.point + j], *shift = team[t.at.shift + j];
    double *push = team[t.at.partial + j], *move = team[t.at.second_partial + j];
    const double* negated = team[t.at.correction + j];
    const double lower = t.lower[j], upper = t.upper[j], nominal = t.nominal[j];
    Lanes<Team> corrected, place;
    QRCUDA_EACH_LANE corrected[l] = bounded_step(x[l], -negated[l], lower, upper);
    QRCUDA_EACH_LANE place[l] = corrected[l] + shift[l];
    if (with_pushes) {
      QRCUDA_EACH_LANE push[l] = probe_push(x[l], -negated[l], shift[l], nominal);
    }
    if (with_pushes && team.has_any(push)) {
      QRCUDA_EACH_LANE move[l] = probe_move(negated[l], shift[l], push[l], x[l], nominal);
      // Old slopes may be those of the other side of 0, and a push to there would show nothing.
      QRCUDA_EACH_LANE {
        const bool crosses =
            both(may_be_zero(x[l], -negated[l], shift[l]), !is_negligible(shift[l], nominal));
        move[l] = both(crosses, !is_fresh) ? endless() : move[l];
      }
      QRCUDA_EACH_LANE place[l] = probe_place(corrected[l], shift[l], push[l]);
    }
    QRCUDA_EACH_LANE {
      shift[l] = state[l] == double{Open} ? place[l] - corrected[l] : 0;
      x[l] = state[l] == double{Open} ? place[l] : x[l];
    }
  }
}

// What the linear model says that the pushes do to a row. An unknown that is not loose moves by
// less than a millionth of itself, and so no row by much more of its size.
template <class Team>
struct Response {
  Response(Team& team, const Layout& t, const double* shared, int row) {
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      const int j = t.columns[k];
      if (j >= t.unknowns || (j == row && row >= t.free_count)) continue;
      const double *push = team[t.at.partial + j], *move = team[t.at.second_partial + j];
      if (!team.has_any(push)) continue;
      is_pushed = true;
      const Lanes<Team> slope = slope_at(team, t, shared, k);
      const double *x = team[t.at.point + j], *correction = team[t.at.correction + j];
      const bool is_assigned = j >= t.free_count;  // And so not yet known at the probe.
      QRCUDA_EACH_LANE {
        pushed[l] += slope[l] * push[l];
        activity[l] += fabs(slope[l]) * move[l];
        rest[l] += either(is_assigned, x[l] != 0) ? fabs(slope[l]) * move[l] : 0;
        step_terms[l] += fabs(slope[l] * correction[l]);
      }
    }
  }

  bool is_pushed = false;
  Lanes<Team> pushed{0.0}, activity{0.0}, rest{0.0}, step_terms{0.0};
};

// Adds the pushes' effects to the targets, of which a row may miss this part. Gives the error ratio
// that leaving them out would cause, or -1 where the box is too large.
template <class Team>
Lanes<Team> expect_pushes(Team& team, const Layout& t, const double* shared, double part) {
  const double level = t.rules.rounding_level;
  team.sync();
  each_intermediate(team, t, [&](int row) {
    const Response<Team> response(team, t, shared, row);
    double* push = team[t.at.partial + row];
    QRCUDA_EACH_LANE push[l] = 0 - response.pushed[l];
    response.activity.copy_to(team[t.at.second_partial + row]);
  });
  Lanes<Team> worst(0.0), effect(0.0);
  for (int row = team.member; row < t.free_count; row += team.members) {
    const Response<Team> response(team, t, shared, row);
    if (!response.is_pushed) continue;
    double *target = team[t.at.target + row], *size = team[t.at.size + row];
    QRCUDA_EACH_LANE {
      const double activity = response.activity[l], expected = target[l] + response.pushed[l];
      const bool vanishes = has_to_vanish(expected, activity, response.rest[l], size[l], level);
      const double box = box_ratio(activity, response.step_terms[l], size[l], level);
      const double own = size_at_probe(size[l], activity, level);
      const double error_ratio = miss_ratio(response.pushed[l], own, level);
      worst[l] = worse_magnitude(worst[l], vanishes ? 0 : box);
      effect[l] = worse_magnitude(effect[l], vanishes ? 0 : error_ratio);
      target[l] = vanishes ? 0 : expected;
      size[l] = vanishes ? 0 : own * (1 + part * error_ratio);
    }
  }
  team.take_worst(worst);
  team.take_worst(effect);
  QRCUDA_EACH_LANE effect[l] = worst[l] <= 1 ? effect[l] : -1;
  return effect;
}

// The residuals become what they miss their targets by.
template <class Team>
Lanes<Team> measure_misses(Team& team, const Layout& t) {
  const double level = t.rules.rounding_level;
  Lanes<Team> worst(0.0);
  for (int row = team.member; row < t.free_count; row += team.members) {
    double* missed = team[t.at.residual + row];
    const double *target = team[t.at.target + row], *size = team[t.at.size + row];
    QRCUDA_EACH_LANE missed[l] -= target[l];
    QRCUDA_EACH_LANE worst[l] = worse_magnitude(worst[l], miss_ratio(missed[l], size[l], level));
  }
  team.take_worst(worst);
  return worst;
}

// Takes a correction at the probe. The root that it stands for moves along, within its bounds,
// unless there are pushes.
template <class Team>
void advance_probe(Team& team, const Layout& t, const double* state) {
  const double* looseness = team.scalar(Looseness);
  for (int j = team.member; j < t.free_count; j += team.members) {
    double *x = team[t.at.point + j], *shift = team[t.at.shift + j];
    const double* correction = team[t.at.correction + j];
    const double lower = t.lower[j], upper = t.upper[j];
    QRCUDA_EACH_LANE {
      const double step = state[l] == double{Open} ? -correction[l] : 0;
      const double root = x[l] - shift[l], moved = bounded_step(root, step, lower, upper);
      x[l] = looseness[l] > 0 ? x[l] + step : moved + shift[l];
      shift[l] = looseness[l] > 0 ? x[l] - root : shift[l];
    }
  }
}

template <class Team>
void leave_probe(Team& team, const Layout& t) {
  for (int j = team.member; j < t.free_count; j += team.members) {
    double* x = team[t.at.point + j];
    const double* shift = team[t.at.shift + j];
    const double lower = t.lower[j], upper = t.upper[j];
    QRCUDA_EACH_LANE {
      const double root = x[l] - shift[l];
      x[l] = root < lower ? lower : root > upper ? upper : root;
    }
  }
}

}  // namespace qrcuda::scenarios

#endif
