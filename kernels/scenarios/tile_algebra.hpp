#ifndef QRCUDA_TILE_ALGEBRA
#define QRCUDA_TILE_ALGEBRA

// Linear algebra on a tile of scenarios. The host and the device compile this same text.
//
// A Team shares out the rows: its `member` takes every `members`-th, for `lanes` of the scenarios.
// team[slot] and team.scalar(k) point to this member's lanes. pack() gives a slot's lanes as one
// number, for the innermost loops, and look_ahead() may fetch what a later operation needs.
// has_any() tells whether any of this member's lanes is not 0.
// sync() waits for the whole team. So do multiply() and take_worst(), which combine its members'
// partial results for all of them, and any(), which tells whether any has a lane that is not 0.
#ifndef QRCUDA_STEP_RULES
#include "kernels/step_rules.hpp"
#endif
#ifndef QRCUDA_TILE_LAYOUT
#include "kernels/scenarios/tile_layout.hpp"
#endif

#ifndef __CUDACC_RTC__
#include <cstring>
#endif

#ifdef _OPENMP
#define QRCUDA_EACH_LANE _Pragma("omp simd") for (int l = 0; l < Team::lanes; ++l)
#else
#define QRCUDA_EACH_LANE for (int l = 0; l < Team::lanes; ++l)
#endif

namespace qrcuda::scenarios {

// These take no branch, which would keep a loop over lanes from being vectorized.
inline bool both(bool a, bool b) { return (int(a) & int(b)) != 0; }
inline bool either(bool a, bool b) { return (int(a) | int(b)) != 0; }

// A number for each lane. A slot's address is always found before a loop over its lanes, as the
// compiler fears that a store may change it.
template <class Team>
struct Lanes {
  Lanes() = default;
  explicit Lanes(double value) { QRCUDA_EACH_LANE of[l] = value; }
  explicit Lanes(const double* values) { QRCUDA_EACH_LANE of[l] = values[l]; }
  operator double*() { return of; }
  operator const double*() const { return of; }
  void copy_to(double* values) const { QRCUDA_EACH_LANE values[l] = of[l]; }

  alignas(sizeof(double) * (Team::lanes < 8 ? 1 : 8)) double of[Team::lanes];
};

// The same as worse() for numbers that are not negative, and quicker: their bits are in the same
// order as they are, with those of NaN above all.
inline double worse_magnitude(double a, double b) {
  unsigned long long first, second;
  memcpy(&first, &a, sizeof a);
  memcpy(&second, &b, sizeof b);
  first = first > second ? first : second;
  memcpy(&a, &first, sizeof a);
  return a;
}

template <class Team>
void set_scalar(Team& team, int item, const Lanes<Team>& values) {
  if (team.member == 0) values.copy_to(team.scalar(item));
}

// An entry of the Jacobian that goes with the factors in use.
template <class Team>
Lanes<Team> slope_at(Team& team, const Layout& t, const double* shared, int entry) {
  return shared != nullptr ? Lanes<Team>(shared[entry]) : Lanes<Team>(team[t.at.jacobian + entry]);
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

// Calls visit(operation) in an order in which each comes after those that it needs.
template <class Team, class Visit>
void replay(Team& team, const Program& program, const Visit& visit) {
  for (int depth = 0; depth < program.depths; ++depth) {
    team.sync();
    const int end = program.depth_start[depth + 1];
    for (int k = program.depth_start[depth] + team.member; k < end; k += team.members) visit(k);
  }
  team.sync();
}

// Gives the sign of the product of the pivots.
template <class Team>
Lanes<Team> factor(Team& team, const Program& program) {
  Lanes<Team> sign(1.0);
  replay(team, program, [&](int k) {
    const Operation operation = program.operations[k];
    team.look_ahead(program, k, 0);
    auto value = team.pack(operation.source);
    for (int term = operation.first_term; term < operation.last_term; ++term)
      value = value - team.pack(program.terms[term].left) * team.pack(program.terms[term].right);
    if (operation.factor != pivot) {
      team.pack(operation.target) = value * team.pack(operation.factor);
      return;
    }
    team.pack(operation.target) = 1 / value;
    const auto* lanes = reinterpret_cast<const double*>(&value);
    QRCUDA_EACH_LANE sign[l] = lanes[l] < 0 ? -sign[l] : sign[l];
  });
  team.multiply(sign);
  return sign;
}

// A second vector's slots are `apart` from the first one's.
template <bool has_second, bool looks_ahead, class Team, class Entry>
void substitute(Team& team, const Program& program, const Entry& entry, int apart) {
  replay(team, program, [&](int k) {
    const Operation operation = program.operations[k];
    if (looks_ahead) team.look_ahead(program, k, has_second ? apart : 0);
    auto value = team.pack(operation.source);
    auto second = team.pack(operation.source + (has_second ? apart : 0));
    for (int term = operation.first_term; term < operation.last_term; ++term) {
      const auto left = entry(program.terms[term].left);
      value = value - left * team.pack(program.terms[term].right);
      if (has_second) second = second - left * team.pack(program.terms[term].right + apart);
    }
    const auto scale = entry(operation.factor);
    if (has_second) team.pack(operation.target + apart) = scale * second;
    team.pack(operation.target) = scale * value;
  });
}

// For the correction, and perhaps the shift: with these factors or, if null, the tile's own.
template <bool with_shift, class Team>
void solve(Team& team, const Layout& t, const double* shared) {
  const int apart = t.at.target - t.at.residual, first = t.at.jacobian;
  const auto own_entry = [&](int slot) { return team.pack(slot); };
  const auto shared_entry = [=](int slot) { return shared[slot - first]; };
  if (shared == nullptr) return substitute<with_shift, true>(team, t.solve, own_entry, apart);
  substitute<with_shift, false>(team, t.solve, shared_entry, apart);
}

// In the unknowns' scales.
template <class Team>
Lanes<Team> measure_correction(Team& team, const Layout& t) {
  Lanes<Team> length(0.0);
  for (int j = team.member; j < t.free_count; j += team.members) {
    const double *x = team[t.at.point + j], *correction = team[t.at.correction + j];
    const double nominal = t.nominal[j];
    QRCUDA_EACH_LANE length[l] =
        worse_magnitude(length[l], fabs(correction[l]) / worse_magnitude(fabs(x[l]), nominal));
  }
  team.take_worst(length);
  return length;
}

// Takes the Newton step in the lanes that are open.
template <class Team>
void advance(Team& team, const Layout& t, const double* state) {
  for (int j = team.member; j < t.free_count; j += team.members) {
    double* x = team[t.at.point + j];
    const double* correction = team[t.at.correction + j];
    const double lower = t.lower[j], upper = t.upper[j];
    QRCUDA_EACH_LANE x[l] =
        bounded_step(x[l], state[l] == double{Open} ? -correction[l] : 0, lower, upper);
  }
}

}  // namespace qrcuda::scenarios

#endif
