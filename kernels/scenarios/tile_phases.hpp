#ifndef QRCUDA_TILE_PHASES
#define QRCUDA_TILE_PHASES

// The work of a Newton step on a tile of scenarios. The host and the device compile this same text.
//
// A Team shares out the rows: its `member` takes every `members`-th, for `lanes` of the scenarios.
// team[slot] and team.scalar(k) point to this member's lanes. sync() waits for the whole team, and
// reduce() combines its members' partial results into the scalars. pack() gives a slot's lanes as
// one number, for the innermost loops, and has_zero() tells whether any is 0. look_ahead() may
// fetch what a later operation needs.
#ifndef QRCUDA_PROBE_RULES
#include "kernels/probe_rules.hpp"
#endif
#ifndef QRCUDA_TILE_LAYOUT

#include "kernels/scenarios/tile_layout.hpp"
#endif

#ifdef _OPENMP
#define QRCUDA_EACH_LANE _Pragma("omp simd") for (int l = 0; l < Team::lanes; ++l)
#else
#define QRCUDA_EACH_LANE for (int l = 0; l < Team::lanes; ++l)
#endif

namespace qrcuda::scenarios {

// Each lane's worse() of numbers that are not negative. Keeping NaN apart, in the sum, spares each
// row the wait for the comparisons of the one before.
template <class Team>
struct Worst {
  void note(int l, double value) {
    most[l] = most[l] > value ? most[l] : value;
    sum[l] += value;
  }
  void report(Team& team, int item) {
    QRCUDA_EACH_LANE most[l] = sum[l] != sum[l] ? sum[l] : most[l];
    team.reduce(most, item);
  }

  double most[Team::lanes] = {}, sum[Team::lanes] = {};
};

// With a stride of 0, all lanes share the first start, and its numbers are read once.
template <int stride, class Team>
void predict_from(Team& team, const Layout& t, const Predictor* starts) {
  // A copy, which no store can be feared to change.
  const Predictor first = starts[0];
  const auto start = [&](int l) { return stride == 0 ? first : starts[l]; };
  double distance[Team::lanes] = {};
  for (int k = 0; k < t.inputs; ++k) {
    const double* input = team.scalar(ScalarCount + k);
    QRCUDA_EACH_LANE distance[l] += start(l).bend[k] * (input[l] - start(l).point[t.unknowns + k]);
    if (team.member == 0) QRCUDA_EACH_LANE team[t.at.point + t.unknowns + k][l] = input[l];
  }
  for (int j = t.unknowns + t.inputs + team.member; j < t.point_size; j += team.members)
    QRCUDA_EACH_LANE team[t.at.point + j][l] = start(l).point[j];
  static_assert(bend_terms == 4);
  for (int j = team.member; j < t.unknowns; j += team.members) {
    double change[Team::lanes];
    const long long terms = t.inputs + static_cast<long long>(bend_terms) * j;
    QRCUDA_EACH_LANE {
      const double *bend = start(l).bend + terms, d = distance[l];
      change[l] = d * d * (bend[0] + d * (bend[1] + d * (bend[2] + d * bend[3])));
    }
    for (int k = 0; k < t.inputs; ++k) {
      const long long slope = static_cast<long long>(k) * t.unknowns + j;
      const double* input = team.scalar(ScalarCount + k);
      QRCUDA_EACH_LANE change[l] +=
          start(l).tangents[slope] * (input[l] - start(l).point[t.unknowns + k]);
    }
    double* x = team[t.at.point + j];
    const double lower = t.lower[j], upper = t.upper[j];
    QRCUDA_EACH_LANE x[l] = bounded_step(start(l).point[j], change[l], lower, upper);
  }
  if (team.member == 0) QRCUDA_EACH_LANE team[t.at.one][l] = 1;
}

template <class Team>
void predict(Team& team, const Layout& t) {
  Predictor start[Team::lanes];
  bool is_shared = true;
  for (int l = 0; l < Team::lanes; ++l) {
    start[l] = t.starts[static_cast<int>(team.scalar(Start)[l])];
    is_shared = is_shared && team.scalar(Start)[l] == team.scalar(Start)[0];
  }
  return is_shared ? predict_from<0>(team, t, start) : predict_from<1>(team, t, start);
}

// How much a row changes when its unknowns change by their scales.
template <class Team>
void find_row_norm(Team& team, const Layout& t, int row, double* row_norm) {
  QRCUDA_EACH_LANE row_norm[l] = 0;
  for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
    if (t.columns[k] >= t.unknowns) continue;
    const double* slope = team[t.at.jacobian + k];
    const double* scale = team[t.at.scale + t.columns[k]];
    QRCUDA_EACH_LANE row_norm[l] += fabs(slope[l]) * scale[l];
  }
}

// Calls visit(row) for the intermediates, each after those that it uses.
template <class Team, class Visit>
void each_intermediate(Team& team, const Layout& t, const Visit& visit) {
  for (int stage = 0; stage < t.stages; ++stage) {
    for (int k = t.stage_start[stage] + team.member; k < t.stage_start[stage + 1];
         k += team.members) {
      visit(t.intermediates[k]);
    }
    team.sync();
  }
}

template <class Team>
void add_sizes_of_intermediates(Team& team, const Layout& t) {
  const auto add_to = [&](int row) {
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      const int j = t.columns[k];
      if (j == row || j < t.free_count || j >= t.unknowns) continue;
      QRCUDA_EACH_LANE team[t.at.size + row][l] +=
          fabs(team[t.at.jacobian + k][l]) * team[t.at.size + j][l];
    }
  };
  each_intermediate(team, t, add_to);
  for (int row = team.member; row < t.free_count && t.stages > 0; row += team.members) add_to(row);
}

// As kernels/scaling.cpp does it.
template <class Team>
void weigh(Team& team, const Layout& t) {
  double row_norm[Team::lanes];
  for (int j = team.member; j < t.unknowns; j += team.members) {
    const double* x = team[t.at.point + j];
    double* scale = team[t.at.scale + j];
    const double nominal = t.nominal[j];
    QRCUDA_EACH_LANE scale[l] = j < t.free_count ? variable_scale(x[l], nominal) : 0;
  }
  team.sync();
  each_intermediate(team, t, [&](int row) {
    find_row_norm(team, t, row, row_norm);
    QRCUDA_EACH_LANE team[t.at.scale + row][l] = row_norm[l];
    QRCUDA_EACH_LANE team[t.at.weight + row][l] = intermediate_weight(row_norm[l]);
  });
  for (int row = team.member; row < t.free_count; row += team.members) {
    find_row_norm(team, t, row, row_norm);
    const double* size = team[t.at.size + row];
    double* floored = team[t.at.floored_size + row];
    double* weight = team[t.at.weight + row];
    const double nominal = t.row_nominal[row];
    QRCUDA_EACH_LANE {
      weight[l] = row_weight(row_norm[l], size[l], nominal);
      floored[l] = floored_size(size[l], row_norm[l], nominal);
    }
  }
}

// A solve may take a second vector along, whose slots are `apart` from the first one's. Only a
// factorization has pivots, and it counts the `negatives` among them.
template <bool has_second = false, class Team>
void replay(Team& team, const Program& program, double* negatives = nullptr, int apart = 0) {
  for (int depth = 0; depth < program.depths; ++depth) {
    team.sync();
    for (int k = program.depth_start[depth] + team.member; k < program.depth_start[depth + 1];
         k += team.members) {
      const Operation operation = program.operations[k];
      team.look_ahead(program, k, apart);
      auto value = team.pack(operation.source);
      auto second = team.pack(operation.source + apart);
      for (int term = operation.first_term; term < operation.last_term; ++term) {
        const auto& left = team.pack(program.terms[term].left);
        value = value - left * team.pack(program.terms[term].right);
        if (has_second) second = second - left * team.pack(program.terms[term].right + apart);
      }
      if (has_second) team.pack(operation.target + apart) = second * team.pack(operation.factor);
      if (negatives == nullptr || operation.factor != pivot) {
        team.pack(operation.target) = value * team.pack(operation.factor);
        continue;
      }
      team.pack(operation.target) = 1 / value;
      const auto* lanes = reinterpret_cast<const double*>(&value);
      QRCUDA_EACH_LANE negatives[l] += lanes[l] < 0 ? 1 : 0;
    }
  }
  team.sync();
}

template <class Team>
void factor(Team& team, const Layout& t) {
  add_sizes_of_intermediates(team, t);
  double negatives[Team::lanes] = {};
  replay(team, t.factor, negatives);
  team.reduce(negatives, NegativePivots);
}

template <class Team>
void set_targets(Team& team, const Layout& t) {
  const double level = team.scalar(Level)[0];
  Worst<Team> strict;
  for (int row = team.member; row < t.free_count; row += team.members) {
    const double* residual = team[t.at.residual + row];
    const double* size = team[t.at.size + row];
    double* target = team[t.at.target + row];
    QRCUDA_EACH_LANE target[l] = probe_target(row, residual[l], size[l], level);
    QRCUDA_EACH_LANE strict.note(l, relative_error(residual[l], size[l]));
  }
  strict.report(team, StrictResidual);
}

template <class Team>
void measure_residuals(Team& team, const Layout& t) {
  double norm[Team::lanes] = {};
  Worst<Team> worst;
  for (int row = team.member; row < t.free_count; row += team.members) {
    const double* residual = team[t.at.residual + row];
    const double* weight = team[t.at.weight + row];
    const double* floored = team[t.at.floored_size + row];
    // As one loop, GCC does not vectorize these.
    QRCUDA_EACH_LANE norm[l] += (weight[l] * residual[l]) * (weight[l] * residual[l]);
    QRCUDA_EACH_LANE worst.note(l, relative_error(residual[l], floored[l]));
  }
  team.reduce(norm, Norm);
  worst.report(team, WorstResidual);
}

// The backward error, in two parts.
template <class Team>
void measure_remainder(Team& team, const Layout& t) {
  Worst<Team> largest, worst;
  for (int row = team.member; row < t.unknowns; row += team.members) {
    const double* right_side = team[t.at.residual + row];
    const double* weight = team[t.at.weight + row];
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
  largest.report(team, LargestRightSide);
  worst.report(team, LargestRemainder);
}

template <class Team>
void measure_correction(Team& team, const Layout& t) {
  Worst<Team> worst, unsettled;
  for (int j = team.member; j < t.free_count; j += team.members) {
    const double* x = team[t.at.point + j];
    const double* correction = team[t.at.correction + j];
    const double nominal = t.nominal[j];
    QRCUDA_EACH_LANE {
      const double change = fabs(correction[l]);
      worst.note(l, change / variable_scale(x[l], nominal));
      unsettled.note(l, unsettled_change(x[l], change, nominal));
    }
  }
  worst.report(team, WorstCorrection);
  unsettled.report(team, WorstUnsettled);
}

template <class Team>
void advance(Team& team, const Layout& t) {
  const double* length = team.scalar(Length);
  for (int j = team.member; j < t.unknowns; j += team.members) {
    double* x = team[t.at.point + j];
    const double* correction = team[t.at.correction + j];
    const double lower = t.lower[j];
    const double upper = t.upper[j];
    QRCUDA_EACH_LANE x[l] = bounded_step(x[l], length[l] == 0 ? 0 : -correction[l], lower, upper);
  }
}

// Afterwards the origin is where the correction leads, the weights are the pushes, and the scales
// are the moves. For an intermediate, the weight is its last value.
template <class Team>
void aim_probe(Team& team, const Layout& t) {
  const double* length = team.scalar(Length);
  for (int j = team.member; j < t.unknowns; j += team.members) {
    double *x = team[t.at.point + j], *origin = team[t.at.origin + j];
    double *push = team[t.at.weight + j], *move = team[t.at.scale + j];
    const double *negated = team[t.at.correction + j], *shift = team[t.at.shift + j];
    const double lower = t.lower[j], upper = t.upper[j], nominal = t.nominal[j];
    double corrected[Team::lanes];
    QRCUDA_EACH_LANE corrected[l] = bounded_step(x[l], -negated[l], lower, upper);
    QRCUDA_EACH_LANE origin[l] = length[l] == 0 ? x[l] : corrected[l];
    if (j >= t.free_count) {
      team.pack(t.at.weight + j) = team.pack(t.at.point + j);
      continue;
    }
    QRCUDA_EACH_LANE {
      const double pushed = probe_push(x[l], -negated[l], shift[l], nominal);
      move[l] = probe_move(negated[l], shift[l], pushed, x[l], nominal);
      x[l] = probe_place(corrected[l], shift[l], pushed);
      push[l] = pushed;
    }
  }
}

// An intermediate has gone where its definition took it.
template <class Team>
void follow_intermediates(Team& team, const Layout& t) {
  for (int j = t.free_count + team.member; j < t.unknowns; j += team.members) {
    double *push = team[t.at.weight + j], *move = team[t.at.scale + j];
    const double *negated = team[t.at.correction + j], *shift = team[t.at.shift + j];
    QRCUDA_EACH_LANE {
      push[l] = team[t.at.point + j][l] - push[l] - (shift[l] - negated[l]);
      move[l] = probe_move(negated[l], shift[l], push[l]);
    }
  }
  team.sync();
}

// It matters only to a row of size 0.
template <class Team>
void find_stirring(Team& team, const Layout& t, int row, double* stirred) {
  if (!team.has_zero(t.at.size + row)) return;
  for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
    if (t.columns[k] >= t.unknowns) continue;
    const double* negated = team[t.at.correction + t.columns[k]];
    QRCUDA_EACH_LANE stirred[l] += fabs(team[t.at.jacobian + k][l] * negated[l]);
  }
}

template <class Team>
void measure_probe(Team& team, const Layout& t) {
  follow_intermediates(team, t);
  const double level = team.scalar(Level)[0];
  Worst<Team> worst;
  for (int i = team.member; i < t.unknowns; i += team.members) {
    double pushed[Team::lanes] = {}, activity[Team::lanes] = {}, stirred[Team::lanes] = {};
    find_stirring(team, t, i, stirred);
    for (int k = t.row_start[i]; k < t.row_start[i + 1]; ++k) {
      const int j = t.columns[k];
      if (j >= t.unknowns) continue;
      const double* slope = team[t.at.jacobian + k];
      const double *push = team[t.at.weight + j], *move = team[t.at.scale + j];
      QRCUDA_EACH_LANE {
        pushed[l] += slope[l] * push[l];
        activity[l] += fabs(slope[l]) * move[l];
      }
    }
    const double *found = team[t.at.residual + i], *target = team[t.at.target + i];
    const double* size = team[t.at.size + i];
    QRCUDA_EACH_LANE worst.note(l, probe_doubt(found[l] - (target[l] + pushed[l]), activity[l],
                                               stirred[l], size[l], level));
  }
  worst.report(team, Doubt);
}

template <class Team>
void leave_probe(Team& team, const Layout& t) {
  for (int j = team.member; j < t.unknowns; j += team.members)
    team.pack(t.at.point + j) = team.pack(t.at.origin + j);
}

// Puts the Jacobian's column for an input in the place of the residuals.
template <class Team>
void load_input_column(Team& team, const Layout& t, int input) {
  for (int row = team.member; row < t.unknowns; row += team.members) {
    int source = t.at.zero;
    for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
      if (t.columns[k] == t.unknowns + input) source = t.at.jacobian + k;
    }
    QRCUDA_EACH_LANE team[t.at.residual + row][l] = team[source][l];
  }
}

template <class Team>
void run_phase(Team& team, const Layout& t, int phase, int input) {
  switch (phase) {
    case Predict: return predict(team, t);
    case Factor: return factor(team, t);
    case Correct:
      set_targets(team, t);
      replay<true>(team, t.solve, nullptr, t.at.target - t.at.residual);
      return measure_correction(team, t);
    case Weigh: weigh(team, t); [[fallthrough]];
    case MeasureNorm: return measure_residuals(team, t);
    case Advance: return advance(team, t);
    case Tangent: load_input_column(team, t, input); return replay(team, t.solve);
    case AimProbe: return aim_probe(team, t);
    case MeasureProbe: return measure_probe(team, t);
    case LeaveProbe: return leave_probe(team, t);
    default: measure_correction(team, t); return measure_remainder(team, t);
  }
}

}  // namespace qrcuda::scenarios

#endif
