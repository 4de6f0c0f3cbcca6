#ifndef QRCUDA_TILE_PHASES
#define QRCUDA_TILE_PHASES

// What comes before and after Newton's method on a tile of scenarios. The host and the device
// compile this same text.
#ifndef QRCUDA_TILE_NEWTON
#include "kernels/scenarios/tile_newton.hpp"
#endif

namespace qrcuda::scenarios {

// With a stride of 0, all lanes share the first start, and its numbers are read once.
template <int stride, class Team>
void extrapolate(Team& team, const Layout& t, const Predictor* starts) {
  // A copy, which no store can be feared to change.
  const Predictor first = starts[0];
  const auto start = [&](int l) { return stride == 0 ? first : starts[l]; };
  const auto way = [&](int l, int k) {
    return team.scalar(ScalarCount + k)[l] - start(l).point[t.unknowns + k];
  };
  const bool may_bend = stride != 0 || first.bend != nullptr;
  const int sloped_inputs = stride != 0 || first.tangents != nullptr ? t.inputs : 0;
  const auto has = [](const double* part) { return stride == 0 || part != nullptr; };
  double distance[Team::lanes] = {};
  for (int k = 0; k < t.inputs && may_bend; ++k)
    QRCUDA_EACH_LANE distance[l] += has(start(l).bend) ? start(l).bend[k] * way(l, k) : 0;
  static_assert(bend_terms == 4);
  for (int j = team.member; j < t.free_count; j += team.members) {
    double change[Team::lanes] = {};
    const long long terms = t.inputs + static_cast<long long>(bend_terms) * j;
    const auto bent = [&](const double* bend, double d) {
      return d * d *
             (bend[terms] + d * (bend[terms + 1] + d * (bend[terms + 2] + d * bend[terms + 3])));
    };
    if (may_bend)
      QRCUDA_EACH_LANE change[l] = has(start(l).bend) ? bent(start(l).bend, distance[l]) : 0;
    for (int k = 0; k < sloped_inputs; ++k) {
      const long long slope = static_cast<long long>(k) * t.unknowns + j;
      QRCUDA_EACH_LANE change[l] +=
          has(start(l).tangents) ? start(l).tangents[slope] * way(l, k) : 0;
    }
    double* x = team[t.at.point + j];
    const double lower = t.lower[j], upper = t.upper[j];
    QRCUDA_EACH_LANE x[l] = bounded_step(start(l).point[j], change[l], lower, upper);
  }
  for (int k = team.member; k < t.inputs; k += team.members)
    QRCUDA_EACH_LANE team[t.at.point + t.unknowns + k][l] = team.scalar(ScalarCount + k)[l];
  for (int j = t.unknowns + t.inputs + team.member; j < t.point_size; j += team.members)
    QRCUDA_EACH_LANE team[t.at.point + j][l] = start(l).point[j];
  if (team.member == 0) QRCUDA_EACH_LANE team.scalar(Sign)[l] = start(l).sign;
}

// One solve gives a scenario the tangent along its own way, however many inputs there are. Its
// length is what the first correction has to contract from.
template <class Team>
void step_along_tangent(Team& team, const Layout& t, const Predictor& start, double* length) {
  double state[Team::lanes];
  QRCUDA_EACH_LANE state[l] = team.scalar(Standing)[l];
  for (int row = team.member; row < t.unknowns; row += team.members) {
    double change[Team::lanes] = {};
    for (int k = t.input_start[row]; k < t.input_start[row + 1]; ++k) {
      const InputEntry own = t.input_entries[k];
      const double slope = start.factors[own.entry], from = start.point[t.unknowns + own.input];
      QRCUDA_EACH_LANE change[l] += slope * (team.scalar(ScalarCount + own.input)[l] - from);
    }
    QRCUDA_EACH_LANE team[t.at.residual + row][l] = change[l];
  }
  solve<false>(team, t, start.factors);
  measure_correction(team, t, length);
  QRCUDA_EACH_LANE state[l] = length[l] <= t.rules.longest_step ? state[l] : double{Refused};
  advance(team, t, state);
  set_scalar(team, Standing, state);
}

template <class Team>
void predict(Team& team, const Layout& t) {
  const double* number = team.scalar(Start);
  const Predictor& first = t.starts[static_cast<int>(team.first_scalar(Start))];
  double last[Team::lanes];
  QRCUDA_EACH_LANE last[l] = number[l] - number[0];
  if (Team::lanes > 1 && team.any(last)) {
    Predictor starts[Team::lanes];
    for (int l = 0; l < Team::lanes; ++l) starts[l] = t.starts[static_cast<int>(number[l])];
    extrapolate<1>(team, t, starts);
  } else {
    extrapolate<0>(team, t, t.starts + static_cast<int>(number[0]));
  }
  if (team.member == 0) QRCUDA_EACH_LANE team[t.at.one][l] = 1;
  QRCUDA_EACH_LANE last[l] = endless();
  const bool is_one_step = first.factors != nullptr && first.tangents == nullptr;
  if (is_one_step) step_along_tangent(team, t, first, last);
  set_scalar(team, Last, last);
  // A bend often leaves nothing to do but the probe.
  const Need need = first.factors == nullptr ? Jacobian : first.bend != nullptr ? Sizes : Residuals;
  team.set_progress({first.factors, need, 0, 0, false, false, is_one_step});
}

// As kernels/scaling.cpp does it. The shift becomes the scales, and the targets the weights.
template <class Team>
void weigh(Team& team, const Layout& t) {
  double row_norm[Team::lanes];
  const auto find_row_norm = [&](int row) {
    QRCUDA_EACH_LANE row_norm[l] = 0;
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      if (t.columns[k] >= t.unknowns) continue;
      const double *slope = team[t.at.jacobian + k], *scale = team[t.at.shift + t.columns[k]];
      QRCUDA_EACH_LANE row_norm[l] += fabs(slope[l]) * scale[l];
    }
  };
  for (int j = team.member; j < t.unknowns; j += team.members) {
    const double* x = team[t.at.point + j];
    const double nominal = t.nominal[j];
    QRCUDA_EACH_LANE team[t.at.shift + j][l] = j < t.free_count ? variable_scale(x[l], nominal) : 0;
  }
  team.sync();
  each_intermediate(team, t, [&](int row) {
    find_row_norm(row);
    QRCUDA_EACH_LANE team[t.at.shift + row][l] = row_norm[l];
    QRCUDA_EACH_LANE team[t.at.target + row][l] = intermediate_weight(row_norm[l]);
  });
  for (int row = team.member; row < t.free_count; row += team.members) {
    find_row_norm(row);
    const double* size = team[t.at.size + row];
    const double nominal = t.row_nominal[row];
    QRCUDA_EACH_LANE team[t.at.target + row][l] = row_weight(row_norm[l], size[l], nominal);
  }
}

// The solution's length, and the backward error in two parts.
template <class Team>
void check_solve(Team& team, const Layout& t) {
  Worst<Team> largest, worst;
  for (int row = team.member; row < t.unknowns; row += team.members) {
    const double *right_side = team[t.at.residual + row], *weight = team[t.at.target + row];
    auto left = team.pack(t.at.residual + row);
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      if (t.columns[k] >= t.unknowns) continue;
      left = left - team.pack(t.at.jacobian + k) * team.pack(t.at.correction + t.columns[k]);
    }
    const auto* remainder = reinterpret_cast<const double*>(&left);
    QRCUDA_EACH_LANE {
      largest.note(l, weight[l] * fabs(right_side[l]));
      worst.note(l, weight[l] * fabs(remainder[l]));
    }
  }
  double result[Team::lanes];
  largest.finish(team, result);
  set_scalar(team, LargestRightSide, result);
  worst.finish(team, result);
  set_scalar(team, LargestRemainder, result);
  measure_correction(team, t, result);
  set_scalar(team, WorstCorrection, result);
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
  double sign[Team::lanes];
  switch (phase) {
    case Predict: return predict(team, t);
    case Iterate: return Turn<Team>(team, t).take();
    case Factor: return factor(team, t.factor, sign);
    case Weigh: return weigh(team, t);
    case Tangent: load_input_column(team, t, input); [[fallthrough]];
    case Solve: return solve<false>(team, t, nullptr);
    default: return check_solve(team, t);
  }
}

}  // namespace qrcuda::scenarios

#endif
