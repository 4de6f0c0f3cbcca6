#ifndef QRCUDA_TILE_PHASES
#define QRCUDA_TILE_PHASES

// What comes before and after Newton's method on a tile of scenarios. The host and the device
// compile this same text.
#ifndef QRCUDA_TILE_NEWTON
#include "kernels/scenarios/tile_newton.hpp"
#endif

namespace qrcuda::scenarios {

// Some lanes of a tile, which share a start.
struct Stretch {
  int first, last;
  bool has(int l) const { return both(l >= first, l < last); }
};

template <class Team>
void extrapolate(Team& team, const Layout& t, const Predictor start, const Stretch lanes) {
  const double* from = start.point + t.unknowns;
  Lanes<Team> distance(0.0);
  for (int k = 0; k < t.inputs && start.hermite != nullptr; ++k) {
    const double *input = team.scalar(ScalarCount + k), weight = start.hermite[k], origin = from[k];
    QRCUDA_EACH_LANE distance[l] += weight * (input[l] - origin);
  }
  static_assert(hermite_terms == 4);
  for (int j = team.member; j < t.free_count; j += team.members) {
    Lanes<Team> change(0.0);
    if (start.hermite != nullptr) {
      const double* hermite = start.hermite + t.inputs + static_cast<long long>(hermite_terms) * j;
      const double a = hermite[0], b = hermite[1], c = hermite[2], d = hermite[3];
      QRCUDA_EACH_LANE change[l] =
          distance[l] * distance[l] * (a + distance[l] * (b + distance[l] * (c + distance[l] * d)));
    }
    for (int k = 0; k < t.inputs && start.tangents != nullptr; ++k) {
      const double *input = team.scalar(ScalarCount + k), origin = from[k];
      const double slope = start.tangents[static_cast<long long>(k) * t.unknowns + j];
      QRCUDA_EACH_LANE change[l] += slope * (input[l] - origin);
    }
    double* x = team[t.at.point + j];
    const double root = start.point[j], lower = t.lower[j], upper = t.upper[j];
    QRCUDA_EACH_LANE change[l] = bounded_step(root, change[l], lower, upper);
    QRCUDA_EACH_LANE x[l] = lanes.has(l) ? change[l] : x[l];
  }
  double* sign = team.scalar(Sign);
  if (team.member == 0) QRCUDA_EACH_LANE sign[l] = lanes.has(l) ? start.sign : sign[l];
}

// One solve gives a scenario the tangent along its own way, however many inputs there are. Its
// length is what the first correction has to contract from.
template <class Team>
Lanes<Team> step_along_tangent(Team& team, const Layout& t, const Predictor& start) {
  Lanes<Team> state(team.scalar(Standing));
  for (int row = team.member; row < t.unknowns; row += team.members) {
    Lanes<Team> change(0.0);
    for (int k = t.input_start[row]; k < t.input_start[row + 1]; ++k) {
      const InputEntry own = t.input_entries[k];
      const double slope = start.factors[own.entry], from = start.point[t.unknowns + own.input];
      const double* input = team.scalar(ScalarCount + own.input);
      QRCUDA_EACH_LANE change[l] += slope * (input[l] - from);
    }
    change.copy_to(team[t.at.residual + row]);
  }
  solve<false>(team, t, start.factors);
  const Lanes<Team> length = measure_correction(team, t);
  const double longest = t.rules.longest_step;
  QRCUDA_EACH_LANE state[l] = length[l] <= longest ? state[l] : double{Refused};
  advance(team, t, state);
  set_scalar(team, Standing, state);
  return length;
}

// The values that no input moves are the same at every start.
template <class Team>
void predict(Team& team, const Layout& t) {
  const double* number = team.scalar(Start);
  const Predictor& first = t.starts[static_cast<int>(team.first_scalar(Start))];
  for (Stretch lanes{0, 0}; lanes.last < Team::lanes;) {
    const double own = number[lanes.first = lanes.last];
    lanes.last = own == number[Team::lanes - 1] ? Team::lanes : lanes.first + 1;
    while (lanes.last < Team::lanes && number[lanes.last] == own) ++lanes.last;
    extrapolate(team, t, t.starts[static_cast<int>(own)], lanes);
  }
  for (int k = team.member; k < t.inputs; k += team.members)
    Lanes<Team>(team.scalar(ScalarCount + k)).copy_to(team[t.at.point + t.unknowns + k]);
  for (int j = t.unknowns + t.inputs + team.member; j < t.point_size; j += team.members)
    Lanes<Team>(first.point[j]).copy_to(team[t.at.point + j]);
  if (team.member == 0) Lanes<Team>(1.0).copy_to(team[t.at.one]);
  const bool is_one_step = first.factors != nullptr && first.tangents == nullptr;
  set_scalar(team, Last, is_one_step ? step_along_tangent(team, t, first) : Lanes<Team>(endless()));
  // A Hermite predictor often leaves nothing to do but the probe.
  const bool is_close = first.hermite != nullptr;
  const Need with_own = is_close || first.is_anchor ? Jacobian : Slopes;
  const Need need = first.factors == nullptr ? with_own : is_close ? Sizes : Residuals;
  team.set_progress({first.factors, need, 0, 0, false, false, first.is_anchor, is_one_step});
}

// As kernels/scaling.cpp does it. The shift becomes the scales, and the targets the weights.
template <class Team>
void weigh(Team& team, const Layout& t) {
  const auto norm_of = [&](int row) {
    Lanes<Team> norm(0.0);
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      if (t.columns[k] >= t.unknowns) continue;
      const double *slope = team[t.at.jacobian + k], *scale = team[t.at.shift + t.columns[k]];
      QRCUDA_EACH_LANE norm[l] += fabs(slope[l]) * scale[l];
    }
    return norm;
  };
  for (int j = team.member; j < t.unknowns; j += team.members) {
    double *x = team[t.at.point + j], *scale = team[t.at.shift + j];
    const double nominal = t.nominal[j];
    const bool is_free = j < t.free_count;
    QRCUDA_EACH_LANE scale[l] = is_free ? variable_scale(x[l], nominal) : 0;
  }
  team.sync();
  each_intermediate(team, t, [&](int row) {
    const Lanes<Team> norm = norm_of(row);
    double* weight = team[t.at.target + row];
    norm.copy_to(team[t.at.shift + row]);
    QRCUDA_EACH_LANE weight[l] = intermediate_weight(norm[l]);
  });
  for (int row = team.member; row < t.free_count; row += team.members) {
    const Lanes<Team> norm = norm_of(row);
    double *size = team[t.at.size + row], *weight = team[t.at.target + row];
    const double nominal = t.row_nominal[row];
    QRCUDA_EACH_LANE weight[l] = row_weight(norm[l], size[l], nominal);
  }
}

// The solution's length, and the backward error in two parts.
template <class Team>
void check_solve(Team& team, const Layout& t) {
  Lanes<Team> largest(0.0), worst(0.0);
  for (int row = team.member; row < t.unknowns; row += team.members) {
    const double *right_side = team[t.at.residual + row], *weight = team[t.at.target + row];
    auto left = team.pack(t.at.residual + row);
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      if (t.columns[k] >= t.unknowns) continue;
      left = left - team.pack(t.at.jacobian + k) * team.pack(t.at.correction + t.columns[k]);
    }
    const auto* remainder = reinterpret_cast<const double*>(&left);
    QRCUDA_EACH_LANE {
      largest[l] = worse_magnitude(largest[l], weight[l] * fabs(right_side[l]));
      worst[l] = worse_magnitude(worst[l], weight[l] * fabs(remainder[l]));
    }
  }
  team.take_worst(largest);
  team.take_worst(worst);
  set_scalar(team, LargestRightSide, largest);
  set_scalar(team, LargestRemainder, worst);
  set_scalar(team, WorstCorrection, measure_correction(team, t));
}

// Puts the Jacobian's column for an input in the place of the residuals.
template <class Team>
void load_input_column(Team& team, const Layout& t, int input) {
  for (int row = team.member; row < t.unknowns; row += team.members) {
    int source = t.at.zero;
    for (int k = t.input_start[row]; k < t.input_start[row + 1]; ++k) {
      if (t.input_entries[k].input == input) source = t.at.jacobian + t.input_entries[k].entry;
    }
    team.pack(t.at.residual + row) = team.pack(source);
  }
}

template <class Team>
void run_phase(Team& team, const Layout& t, int phase, int input) {
  switch (phase) {
    case Predict: return predict(team, t);
    case Iterate: return Turn<Team>(team, t).take();
    case Factor: return void(factor(team, t.factor));
    case Weigh: return weigh(team, t);
    case Tangent: load_input_column(team, t, input); [[fallthrough]];
    case Solve: return solve<false>(team, t, nullptr);
    default: return check_solve(team, t);
  }
}

}  // namespace qrcuda::scenarios

#endif
