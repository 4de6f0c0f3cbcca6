#ifndef QRCUDA_TILE_PHASES
#define QRCUDA_TILE_PHASES

// The work of a Newton step on a tile of scenarios. The host and the device compile this same text.
//
// A Team shares out the rows: its `member` takes every `members`-th, for `lanes` of the scenarios.
// team[slot] and team.mail(k) point to this member's lanes. sync() waits for the whole team, and
// reduce() combines its members' partial results into the mail. pack() gives a slot's lanes as one
// number, for the innermost loops. look_ahead() may fetch what a later operation needs.
#ifndef QRCUDA_TILE_LAYOUT
#include "kernels/scenarios/tile_layout.hpp"
#include "kernels/step_rules.hpp"
#endif

#ifdef _OPENMP
#define QRCUDA_EACH_LANE _Pragma("omp simd") for (int l = 0; l < Team::lanes; ++l)
#else
#define QRCUDA_EACH_LANE for (int l = 0; l < Team::lanes; ++l)
#endif

namespace qrcuda::scenarios {

// NaN wins.
inline double worse(double a, double b) { return a > b || a != a ? a : b; }
inline double lesser(double a, double b) { return a < b ? a : b; }

template <class Team>
void predict(Team& team, const Layout& t) {
  const double* start[Team::lanes];
  for (int l = 0; l < Team::lanes; ++l) start[l] = t.starts[static_cast<int>(team.mail(Start)[l])];
  for (int j = team.member; j < t.point_size; j += team.members) {
    double* x = team[t.at.point + j];
    for (int l = 0; l < Team::lanes; ++l) x[l] = start[l][j];
    if (j >= t.unknowns) {
      if (j >= t.unknowns + t.inputs) continue;
      QRCUDA_EACH_LANE x[l] = team.mail(MailCount + j - t.unknowns)[l];
      continue;
    }
    double change[Team::lanes] = {};
    for (int k = 0; k < t.inputs; ++k) {
      const long long slope = t.point_size + static_cast<long long>(k) * t.unknowns + j;
      for (int l = 0; l < Team::lanes; ++l) {
        change[l] += start[l][slope] * (team.mail(MailCount + k)[l] - start[l][t.unknowns + k]);
      }
    }
    QRCUDA_EACH_LANE x[l] = bounded_step(x[l], change[l], t.lower[j], t.upper[j]);
  }
  if (team.member == 0) QRCUDA_EACH_LANE team[t.at.one][l] = 1;
}

// How much a row changes when its unknowns change by their scales.
template <class Team>
void find_reach(Team& team, const Layout& t, int row, double* reach) {
  QRCUDA_EACH_LANE reach[l] = 0;
  for (int k = t.row_start[row]; k < t.row_start[row + 1]; ++k) {
    if (t.columns[k] >= t.unknowns) continue;
    const double* slope = team[t.at.jacobian + k];
    const double* scale = team[t.at.scale + t.columns[k]];
    QRCUDA_EACH_LANE reach[l] += fabs(slope[l]) * scale[l];
  }
}

// By the rules of kernels/scaling.cpp. The sizes are left inverted.
template <class Team>
void scale(Team& team, const Layout& t) {
  double reach[Team::lanes];
  for (int j = team.member; j < t.unknowns; j += team.members) {
    const double* x = team[t.at.point + j];
    double* scale = team[t.at.scale + j];
    const double nominal = t.nominal[j];
    QRCUDA_EACH_LANE scale[l] = j < t.free_count ? worse(fabs(x[l]), nominal) : 0;
  }
  for (int stage = 0; stage < t.stages; ++stage) {
    team.sync();
    for (int k = t.stage_start[stage] + team.member; k < t.stage_start[stage + 1];
         k += team.members) {
      find_reach(team, t, t.intermediates[k], reach);
      QRCUDA_EACH_LANE team[t.at.scale + t.intermediates[k]][l] = reach[l];
      QRCUDA_EACH_LANE team[t.at.weight + t.intermediates[k]][l] = reach[l] == 0 ? 1 : 1 / reach[l];
    }
  }
  team.sync();
  for (int row = team.member; row < t.free_count; row += team.members) {
    find_reach(team, t, row, reach);
    double* size = team[t.at.size + row];
    double* floored = team[t.at.floored_size + row];
    double* weight = team[t.at.weight + row];
    const double floor = lesser(t.row_nominal[row], 1);
    QRCUDA_EACH_LANE {
      // An infinite size or reach must not make the residual look small.
      const double fault = 0 * (reach[l] + size[l]);
      weight[l] = 1 / (reach[l] + 1e-20 * size[l] + 1e-300 + fault);
      floored[l] = 1 / (worse(size[l], lesser(reach[l], floor)) + 1e-300);
      size[l] = 1 / (size[l] + 1e-300);
    }
  }
}

template <class Team>
void replay(Team& team, const Program& program) {
  for (int depth = 0; depth < program.depths; ++depth) {
    team.sync();
    for (int k = program.depth_start[depth] + team.member; k < program.depth_start[depth + 1];
         k += team.members) {
      const Operation operation = program.operations[k];
      team.look_ahead(program, k);
      auto value = team.pack(operation.source);
      for (int term = operation.first_term; term < operation.last_term; ++term) {
        value = value - team.pack(program.terms[term].left) * team.pack(program.terms[term].right);
      }
      team.pack(operation.target) =
          operation.factor == pivot ? 1 / value : value * team.pack(operation.factor);
    }
  }
  team.sync();
}

template <class Team>
void measure_residuals(Team& team, const Layout& t) {
  double norm[Team::lanes] = {}, worst[Team::lanes] = {}, strict[Team::lanes] = {};
  for (int row = team.member; row < t.free_count; row += team.members) {
    const double* residual = team[t.at.residual + row];
    const double* weight = team[t.at.weight + row];
    const double* inverse_size = team[t.at.size + row];
    const double* inverse_floored = team[t.at.floored_size + row];
    QRCUDA_EACH_LANE {
      norm[l] += (weight[l] * residual[l]) * (weight[l] * residual[l]);
      worst[l] = worse(worst[l], fabs(residual[l]) * inverse_floored[l]);
      strict[l] = worse(strict[l], fabs(residual[l]) * inverse_size[l]);
    }
  }
  team.reduce(norm, Norm);
  team.reduce(worst, WorstResidual);
  team.reduce(strict, StrictResidual);
}

// The backward error, in two parts.
template <class Team>
void measure_remainder(Team& team, const Layout& t) {
  double largest[Team::lanes] = {}, worst[Team::lanes] = {};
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
      largest[l] = worse(largest[l], weight[l] * fabs(right_side[l]));
      worst[l] = worse(worst[l], weight[l] * fabs(remainder[l]));
    }
  }
  team.reduce(largest, LargestRightSide);
  team.reduce(worst, LargestRemainder);
}

template <class Team>
void measure_correction(Team& team, const Layout& t) {
  double worst[Team::lanes] = {}, unsettled[Team::lanes] = {};
  for (int j = team.member; j < t.free_count; j += team.members) {
    const double* x = team[t.at.point + j];
    const double* correction = team[t.at.correction + j];
    const double* scale = team[t.at.scale + j];
    const double nominal = t.nominal[j];
    const double inverse_nominal = 1 / nominal;
    QRCUDA_EACH_LANE {
      const double change = fabs(correction[l]);
      worst[l] = worse(worst[l], change / scale[l]);
      unsettled[l] =
          worse(unsettled[l], is_unsettled(x[l], change, nominal) ? change * inverse_nominal : 0);
    }
  }
  team.reduce(worst, WorstCorrection);
  team.reduce(unsettled, WorstUnsettled);
}

template <class Team>
void step(Team& team, const Layout& t, bool is_first) {
  const double* length = team.mail(Length);
  for (int j = team.member; j < t.unknowns; j += team.members) {
    double* x = team[t.at.point + j];
    double* origin = team[t.at.origin + j];
    const double* correction = team[t.at.correction + j];
    const double lower = t.lower[j];
    const double upper = t.upper[j];
    if (is_first) QRCUDA_EACH_LANE origin[l] = x[l];
    QRCUDA_EACH_LANE {
      x[l] = bounded_step(origin[l], length[l] == 0 ? 0 : -length[l] * correction[l], lower, upper);
    }
  }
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
    case Factor:
      scale(team, t);
      replay(team, t.factor);
      [[fallthrough]];
    case MeasureNorm: return measure_residuals(team, t);
    case FirstTrial:
    case NextTrial: return step(team, t, phase == FirstTrial);
    case Tangent: load_input_column(team, t, input); [[fallthrough]];
    case Correct: replay(team, t.solve); return measure_correction(team, t);
    default: return measure_remainder(team, t);
  }
}

}  // namespace qrcuda::scenarios

#endif
