#include "solver/rescue/chain.hpp"

#include "solver/rescue/blended_rows.hpp"
#include "solver/rescue/parts.hpp"
#include "solver/rescue/sources.hpp"
#include "solver/rescue/starts.hpp"
#include "solver/rescue/strategy.hpp"
#include "solver/rescue/tearing.hpp"
#include "solver/rescue/units.hpp"

namespace qrcuda::rescue {
namespace {

enum class Start {
  Given,
  GivenIfSwitched,
  WithoutSources,
  UnitByUnit,
  Torn,
  TornKeepingGiven,
  Inoculated,
  Wide,
  Far,
  WideAndTorn
};

constexpr Strategy newton{"Newton", nullptr, StepTest::Armijo, {}, 100};
constexpr Strategy brief{"Newton", nullptr, StepTest::Armijo, {}, 20, 0.5};
constexpr Strategy affine{"affine-invariant Newton", nullptr, StepTest::AffineInvariant};
constexpr Strategy undamped{"undamped Newton", nullptr, StepTest::None};
constexpr Strategy long_steps{"step-limited Newton", nullptr, StepTest::None, {.scales = 1}};
constexpr Strategy medium_steps{
    "step-limited Newton", nullptr, StepTest::None, {.scales = 0.3, .way_to_bound = 0.6}};
constexpr Strategy least_squares{
    "Levenberg-Marquardt", damped_least_squares, StepTest::Monotone, {}, 500};
constexpr Strategy newton_homotopy{"homotopy", homotopy, StepTest::None};
constexpr Strategy central_path{
    "an interior-point method", interior_point, StepTest::None, {}, 50, 0.5};
constexpr Strategy source_stepping{
    "source stepping", source_homotopy, StepTest::None, {}, 200, 0.5};

constexpr Strategy settled{"damped first steps", settling, StepTest::None, {}, 25, 0.5};
constexpr Strategy relaxation{"pseudo-transient continuation",
                              pseudo_transient,
                              StepTest::None,
                              {.scales = 3, .is_logarithmic = true},
                              300};
constexpr Strategy start_up{"pseudo-transient continuation",
                            transient_of_balances,
                            StepTest::None,
                            {.scales = 3, .is_logarithmic = true},
                            500};
constexpr Strategy deflation{
    "deflation", deflated, StepTest::None, {.scales = 0.2, .way_to_bound = 0.5}};

struct Attempt {
  Start start;
  std::vector<Strategy> strategies;
  int times = 1;
};

const Attempt plain{Start::Given, {newton}};
const Attempt damped_at_first{Start::Given, {settled}};
// For a second opinion.
const Attempt heavily_damped{Start::Given, {settled, newton_homotopy}};
const Attempt elsewhere{Start::Given, {deflation}};

// First those for switches and for large process models, which pass quickly over any other block.
// Then the cheap methods that stay near the given start.
const std::vector<Attempt> first_attempts{
    {Start::GivenIfSwitched, {central_path}},
    {Start::WithoutSources, {source_stepping}},
    {Start::UnitByUnit, {brief, newton_homotopy}, 4},
    {Start::Given, {affine, medium_steps, settled, start_up, relaxation, long_steps}},
    {Start::Torn, {newton, medium_steps}},
    {Start::TornKeepingGiven, {newton, medium_steps}},
    {Start::Given, {newton_homotopy}},
    {Start::Inoculated, {newton, medium_steps}, 3},
};

// Then these, again and again, from new random starts.
const std::vector<Attempt> restarts{
    {Start::Wide, {newton, undamped, least_squares}},
    {Start::Far, {newton, medium_steps, least_squares}},
    {Start::WideAndTorn, {newton, undamped, least_squares}},
};
constexpr int rounds_of_restarts = 40;

class Chain {
 public:
  Chain(Block& block, const Vector& given, double effort,
        const std::function<bool(const Root&)>& wanted)
      : block_(block),
        given_(given),
        limit_(block.spent() + effort),
        effort_(effort),
        wanted_(wanted) {}

  std::optional<Root> run(Aim aim) && {
    if (aim == Aim::FirstRoot) make(plain);
    // It may end farther from the start than limited steps do, so it only spares a large block
    // them.
    if (aim == Aim::AnyRootNearby && block_.free_size() >= least_parted_size) make(damped_at_first);
    if (aim == Aim::NearRoot) make(heavily_damped);
    if (aim == Aim::RootWithFactors || aim == Aim::AnotherRoot) make(elsewhere);
    if (aim == Aim::NearRoot || aim == Aim::RootWithFactors) return std::move(root_);
    for (const Attempt& attempt : first_attempts) {
      for (int time = 0; time < attempt.times; ++time) make(attempt);
    }
    for (int round = 0; round < rounds_of_restarts; ++round) {
      for (const Attempt& attempt : restarts) make(attempt);
    }
    return std::move(root_);
  }

 private:
  bool is_open(double share) {
    block_.allow(std::min(share * effort_, limit_ - block_.spent()));
    return !root_ && block_.may_go_on();
  }

  // Ever larger, as only a large seed takes hold where washout is stable. Tearing gives the rates
  // that go with it.
  std::optional<Vector> next_inoculation() {
    if (inoculations_ == 0) factors_ = find_faint_factors(block_, given_);
    const double nominals = std::pow(100, inoculations_++);
    if (factors_.empty()) return std::nullopt;
    return torn_start(block_, inoculated(block_, given_, factors_, nominals), Tearing::KeepGiven);
  }

  std::pair<std::optional<Vector>, std::string> point_for(Start start) {
    const auto anew = [&](double spread) {
      return scattered(block_, pushed_inside(block_, given_), spread, random_);
    };
    switch (start) {
      case Start::Given: return {given_, ""};
      case Start::GivenIfSwitched:
        return {has_switches(block_.batch) ? std::optional(given_) : std::nullopt, ""};
      case Start::WithoutSources:
        block_.sources = find_sources(block_, given_);
        return {solve_without_sources(block_, given_), ""};
      case Start::UnitByUnit:
        if (!units_) units_.emplace(block_, given_);
        return {units_->pass(), " after solving unit by unit"};
      case Start::Torn: return {torn_start(block_, given_, Tearing::Fewest), " after tearing"};
      case Start::TornKeepingGiven:
        return {torn_start(block_, given_, Tearing::KeepGiven), " after tearing"};
      case Start::Inoculated: return {next_inoculation(), " from a seeded start"};
      case Start::Wide: return {anew(1.5), " from a new start"};
      case Start::Far: return {anew(10 << (far_starts_++ % 6)), " from a new start"};
      default: return {torn_start(block_, anew(1.5), Tearing::Fewest), " from a new start"};
    }
  }

  void make(const Attempt& attempt) {
    if (!is_open(attempt.strategies.front().share)) return;
    auto [found, where] = point_for(attempt.start);
    if (!found) return;
    Vector start = *found;
    if ((attempt.start > Start::GivenIfSwitched && start == given_) ||
        !repair(block_, start, random_))
      return;
    if (!std::equal(start.begin(), start.begin() + block_.free_size(), found->begin())) {
      where = " from a repaired start";
    }
    for (const Strategy& strategy : attempt.strategies) {
      if (!is_open(strategy.share)) return;
      Vector x = start;
      const Proposal proposal = follow(strategy, block_, x);
      // A closer look is wasted on a point that would not be wanted.
      const bool is_in_doubt = proposal.is_near && !proposal.is_confirmed();
      if (is_in_doubt && !wanted_({x, "", proposal.is_singular})) continue;
      const Verdict verdict = block_.judge(x, proposal);
      Root root{std::move(x), strategy.name + where, verdict.is_singular};
      if (verdict.is_root && wanted_(root)) root_ = std::move(root);
    }
  }

  Block& block_;
  const Vector& given_;
  double limit_, effort_;
  const std::function<bool(const Root&)>& wanted_;
  std::mt19937 random_{1};
  std::optional<Units> units_;
  std::vector<Index> factors_;
  int far_starts_ = 0, inoculations_ = 0;
  std::optional<Root> root_;
};

}  // namespace

std::optional<Root> run_chain(Block& block, Aim aim, const Vector& start, double effort,
                              const std::function<bool(const Root&)>& wanted) {
  return Chain(block, start, effort, wanted).run(aim);
}

}  // namespace qrcuda::rescue
