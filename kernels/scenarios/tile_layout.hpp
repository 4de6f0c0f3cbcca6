#ifndef QRCUDA_TILE_LAYOUT
#define QRCUDA_TILE_LAYOUT

// How a tile of scenarios is stored. The host and the device compile this same text.
//
// A tile is a row of slots, and a slot holds one number for each of the tile's scenarios, side by
// side. Every scenario thus does the same work on the same slots, as one SIMD lane or one thread.
namespace qrcuda::scenarios {

// slot[target] = (slot[source] - the sum of its terms) * slot[factor], or for a pivot 1 over that.
struct Operation {
  int target, source, factor;
  int first_term, last_term;
};

constexpr int pivot = -1;  // As a factor.

// The product of two slots.
struct Term {
  int left, right;
};

// Operations of one depth do not depend on each other.
struct Program {
  const Operation* operations;
  const Term* terms;
  const int* depth_start;
  int depths;
};

enum Fate { Open, Solved, Refused };

// What the host and a scenario tell each other, and what it keeps between turns. The inputs follow.
enum Scalar {
  Start,      // To the scenario: the number of its Predictor, which ascend...
  IsStop,     // ...and 1 if it is only a stop on the way, which needs few digits and no verdict.
  Standing,   // A Fate. The host makes it Open, or Refused for a lane that only fills a tile.
  Sign,       // That the product of its pivots has to have, or 0.
  Last,       // Its last correction or, in the probe, its last error ratio.
  Looseness,  // Not 0 if its probe has pushes.
  PredictionError,  // From the scenario: in tolerances. The rest are from CheckSolve.
  WorstCorrection,
  LargestRightSide,
  LargestRemainder,
  ScalarCount
};

// What is evaluated, besides the residuals. Slopes are in the unknowns alone. The Jacobian has
// those in the inputs too, and comes with the sizes.
enum Need { Nothing, Residuals, Slopes, Sizes, Jacobian };

constexpr bool has_sizes(int need) { return need >= Sizes; }
constexpr bool has_slopes(int need) { return need == Slopes || need == Jacobian; }

// How far a tile has come.
struct Progress {
  const double* shared;  // A Predictor's factors; null once the tile has its own.
  int need;              // For its next turn.
  int turns, probes;
  bool is_probing;
  bool is_fresh;     // Whether its factors are those of the point from which the probe set out.
  bool is_anchor;    // As its first scenario's Predictor says.
  bool is_one_step;  // Of the continuation, which holds only if the shared factors contract.
};

// The first slot of each array. A solve goes from the residuals to the correction, which is minus
// the Newton step, by way of its partial results. The next three arrays lie in the same way, so
// that one pass also finds the probe's shift from its targets. The factors follow `one`.
struct Slots {
  int point, residual, correction, partial, target, shift, second_partial, size, jacobian, zero,
      one, count;
};

constexpr int hermite_terms = 4;

// A solved point from which scenarios are predicted. All but the point may be null.
struct Predictor {
  const double* point;
  // The derivatives of the unknowns, input by input. Without them, the factors give each scenario
  // the one along its own way.
  const double* tangents;
  // Weights of the inputs that give a distance d along a line, then each unknown's coefficients of
  // d^2 and the next powers.
  const double* hermite;
  // The slots from the Jacobian's on, one number for each, at or near the point. A tile whose first
  // scenario has them takes chord steps.
  const double* factors;
  int sign;        // For Sign.
  bool is_anchor;  // Whether tangents will be wanted, from whichever Jacobian was the last.
};

struct Rules {
  double tolerance, step_tolerance, rounding_level;
  double longest_step;  // Along a tangent that is found from the factors, in the unknowns' scales.
  int most_turns;
  int cost_of_factors;  // Of a turn with new ones, in turns without.
};

// Where a row has a slope in an input.
struct InputEntry {
  int entry, input;
};

// Scenarios share all this. The point has the unknowns, the inputs, and then other known values.
struct Layout {
  Slots at;
  Rules rules;
  int unknowns, inputs, point_size;
  const int *row_start, *columns;  // With columns for the inputs.
  const int* input_start;          // By row.
  const InputEntry* input_entries;
  const double *lower, *upper, *nominal, *row_nominal;
  int free_count;  // The unknowns and rows before the intermediates'.
  const int *intermediates, *stage_start;
  int stages;
  Program factor, solve;
  const Predictor* starts;
};

enum Phase {
  Predict,  // Moves to a start, and along its tangents and its Hermite polynomial.
  Iterate,  // A turn of tile_newton.hpp, after what it needs has been evaluated.
  // The rest are for a tile that is done.
  Factor,      // After the Jacobian has been evaluated.
  Weigh,       // The rows, for a check.
  Solve,       // For the Newton correction.
  Tangent,     // The correction becomes minus the derivative for one input.
  CheckSolve,  // Measures the last solve and its backward error.
};

// The argument of the device's kernels; blockIdx.x counts the chosen tiles.
struct Tiles {
  Layout layout;
  double *slots, *scalars;
  Progress* progress;
  const int* chosen;
  int phase, input;
  // For reading: results[scenario][k] = slot[places[k]].
  const int* places;
  double* results;
  int place_count, first_scenario, scenario_count;
};

constexpr int device_width = 32;

}  // namespace qrcuda::scenarios

#endif
