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

// What the host and a scenario tell each other. The inputs follow these.
enum Scalar {
  Start,   // To the scenario: the number of the point to start from...
  Length,  // ...and 1 to take a step, or 0.
  Level,   // The rounding level of a probe.
  Norm,    // From the scenario: the sum of its weighted residuals, squared. The next are maxima.
  WorstResidual,
  StrictResidual,  // Relative to the terms alone, however small they are.
  WorstCorrection,
  WorstUnsettled,
  LargestRightSide,
  LargestRemainder,
  Doubt,
  NegativePivots,  // A count.
  ScalarCount
};

// The first slot of each array. A solve goes from the residuals to the correction, which is minus
// the Newton step, and keeps its partial results in the origin. The next three arrays lie in the
// same way, so that one pass also finds the probe's shift from its targets.
struct Slots {
  int point, residual, correction, origin, target, shift, scale, size, floored_size, weight,
      jacobian, zero, one, count;
};

constexpr int bend_terms = 4;

// A solved point from which scenarios are predicted.
struct Predictor {
  const double* point;
  const double* tangents;  // The derivatives of the unknowns, input by input.
  // Weights of the inputs that give a distance d along a line, then each unknown's coefficients of
  // d^2 and the next powers.
  const double* bend;
};

// Scenarios share all this. The point has the unknowns, the inputs, and then other known values.
struct Layout {
  Slots at;
  int unknowns, inputs, point_size;
  const int *row_start, *columns;  // With columns for the inputs.
  const double *lower, *upper, *nominal, *row_nominal;
  int free_count;  // The unknowns and rows before the intermediates'.
  const int *intermediates, *stage_start;
  int stages;
  Program factor, solve;
  const Predictor* starts;
};

enum Phase {
  Predict,  // Moves to a start, and along its tangents and its bend.
  Factor,   // After the Jacobian has been evaluated.
  // Solves for the Newton correction and the probe's shift, and measures all that is needed to
  // tell whether to probe.
  Correct,
  Weigh,        // The rows, for a step or a check, and measures the residuals with those weights.
  MeasureNorm,  // With the last weights, after the residuals have been evaluated.
  Advance,      // Takes the Newton step.
  Tangent,      // The correction becomes minus the derivative for one input.
  CheckSolve,   // Measures the last solve and its backward error.
  // The test of probe_rules.hpp, after Correct. It overwrites the weights.
  AimProbe,
  MeasureProbe,  // After the residuals have been evaluated there.
  LeaveProbe,    // Goes to where the correction leads, if it had a length when aiming.
};

// The argument of the device's kernels; blockIdx.x counts the chosen tiles.
struct Tiles {
  Layout layout;
  double *slots, *scalars;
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
