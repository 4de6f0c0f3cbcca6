#pragma once

#include <memory>

#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

// A way to choose steps in place of Newton's, until the residuals are small.
class DirectionRule {
 public:
  virtual ~DirectionRule() = default;
  // Puts a step into the block's linearization, which has been scaled. False if there is none.
  virtual bool find(const Fit& fit) = 0;
  // How often that step had to be halved.
  virtual void note(int /*halvings*/) {}
  // Whether Newton is to take over.
  virtual bool is_done() const { return false; }
};
using MakeDirection = std::unique_ptr<DirectionRule> (*)(Block&);

// Levenberg-Marquardt, with variables slowed as they near a bound (Coleman and Li).
std::unique_ptr<DirectionRule> damped_least_squares(Block& block);
// Follows F(x) = t F(start) from t = 1 to 0 by arc length, so round turning points too.
std::unique_ptr<DirectionRule> homotopy(Block& block);
// Likewise, from a root without the block's sources, while they grow to their full strength.
std::unique_ptr<DirectionRule> source_homotopy(Block& block);

// Two Levenberg-Marquardt steps in the model's own units, heavily damped, which settle the large
// imbalances.
std::unique_ptr<DirectionRule> settling(Block& block);
// Lets the model relax in a made-up time, as a plant settles.
std::unique_ptr<DirectionRule> pseudo_transient(Block& block);
// Likewise, taking all rows as balances of one sign, so that it leaves unstable states.
std::unique_ptr<DirectionRule> transient_of_balances(Block& block);
// For a block with switches: follows their central path, and leaves the last steps to Newton.
std::unique_ptr<DirectionRule> interior_point(Block& block);
// Newton's, away from what the block is to avoid.
std::unique_ptr<DirectionRule> deflated(Block& block);

enum class StepTest {
  Armijo,  // As the options have it.
  Monotone,
  // By the size of the next correction (Deuflhard), so that no scaling of the rows can mislead it.
  AffineInvariant,
  // Any point in the domain will do, so it climbs out of the minima in which descent ends.
  None,
};

// How far one variable may move in one step.
struct StepLimit {
  double scales = infinity;
  double way_to_bound = 1;  // As a fraction.
  // A variable with a bound at or above 0 shrinks as its logarithm would.
  bool is_logarithmic = false;
};

struct Strategy {
  const char* name;
  MakeDirection direction = nullptr;  // Null for Newton's.
  StepTest test = StepTest::Armijo;
  StepLimit limit;
  int most_iterations = 200;
  double share = 1.0 / 8;  // Of a search's effort.
};

// Runs the Newton driver from `x`, for as long as the block allows, and leaves `x` where it ended.
Proposal follow(const Strategy& strategy, Block& block, Vector& x);

}  // namespace qrcuda::rescue
