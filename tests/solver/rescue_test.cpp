#include <algorithm>

#include "solver/rescue/starts.hpp"
#include "solver/rescue/strategy.hpp"
#include "solver/rescue/tearing.hpp"
#include "tests/solver/bench.hpp"

namespace qrcuda::test {
namespace {

// Freudenstein and Roth: descent ends in a minimum that is no root.
Problem false_minimum() {
  return {{x(0) - 13 + ((5 - x(1)) * x(1) - 2) * x(1), x(0) - 29 + ((x(1) + 1) * x(1) - 14) * x(1)},
          {0.5, -2}};
}

const Finding& finding(const Report& report, const std::string& kind) {
  const auto found = std::ranges::find(report.diagnosis, kind, &Finding::kind);
  INFO(said(report));
  REQUIRE(found != report.diagnosis.end());
  return *found;
}

}  // namespace

TEST_CASE("each rescue method finds a planted root on its own") {
  using rescue::StepTest;
  for (const rescue::Strategy& strategy :
       std::vector<rescue::Strategy>{{"", nullptr, StepTest::AffineInvariant},
                                     {"", nullptr, StepTest::None, {0.3, 0.6}},
                                     {"", rescue::damped_least_squares, StepTest::Monotone},
                                     {"", rescue::homotopy, StepTest::None}}) {
    const Planted planted = planted_root({60}, 3);
    Bench bench(planted.problem);
    REQUIRE(rescue::follow(strategy, bench.block, bench.x).is_confirmed());
    for (size_t k = 0; k < planted.root.size(); ++k) {
      REQUIRE(bench.x[k] == Approx(planted.root[k]).margin(1e-3));
    }
  }
}

TEST_CASE("homotopy goes round turning points") {
  Bench bench({{pow(x(0), 3) - 3 * x(0) + 3 + 0 * x(1), x(1) - x(0)}, {3, 3}});
  REQUIRE(rescue::follow({"", rescue::homotopy, rescue::StepTest::None}, bench.block, bench.x)
              .is_confirmed());
  CHECK(bench.x[0] == Approx(-2.1038).margin(1e-2));
}

TEST_CASE("tearing computes what has no start from what has") {
  Bench bench({{x(1) - 100 * x(0), x(2) - x(1) * x(0), x(2) + x(1) + x(0) - 1}, {3, 0, 0}});
  const rescue::Vector start = rescue::torn_start(bench.block, bench.x, rescue::Tearing::Fewest);
  CHECK(start == rescue::Vector{3, 300, 900});
}

TEST_CASE("only a trace that multiplies other terms is seeded") {
  // Bacteria, their food, a rate and a hydrogen ion.
  Problem problem{{x(2) - x(0) * x(1) / (1 + x(1)), x(2) - 0.5 * x(0), 5 - x(1) - x(2) + x(3),
                   log(x(3)) + x(1)},
                  {1e-9, 5, 1e-9, 1e-9}};
  std::ranges::fill(problem.state.lower, 0);
  Bench bench(problem);
  const std::vector<Index> factors = rescue::find_faint_factors(bench.block, bench.x);
  CHECK(rescue::inoculated(bench.block, bench.x, factors, 100) ==
        rescue::Vector{100, 5, 1e-9, 1e-9});
}

TEST_CASE("a block that Newton fails on is rescued, and the report says how") {
  Problem problem = false_minimum();
  const Report report = solve(problem);
  require_root(report, problem, {5, 4});
  REQUIRE(report.hard_blocks.size() == 1);
  CHECK(report.hard_blocks[0].equations == 2);
  problem = false_minimum();
  require_root(solve(problem, {.max_iterations = 99}), problem, {5, 4});
  problem = false_minimum();
  CHECK(solve(problem, {.effort = 0}).status != Status::Converged);
}

TEST_CASE("a start outside the domain is repaired") {
  Problem problem({log(x(0) - 5) + x(1) - 2, sqrt(x(1)) * x(0) - 6 * std::sqrt(2)}, {0, -1});
  const Report report = solve(problem);
  CHECK(report.status == Status::Converged);
  CHECK_THAT(report.hard_blocks.at(0).method, mentions("repaired start"));
}

TEST_CASE("an earlier block takes another root when a later one needs it") {
  Problem single({x(0) * x(0) - 9, x(2) - 2 * x(0), exp(x(1)) - x(2)}, {-1, 0, 0});
  require_root(solve(single), single, {3, std::log(6), 6});
  Problem pair({x(0) * x(1) - 4, x(0) - x(1), x(2) - log(x(0))}, {-1, -1, 0});
  const Report report = solve(pair);
  require_root(report, pair, {2, 2, std::log(2)});
  CHECK(report.single_equations.equations <= 1);
  CHECK_THAT(report.hard_blocks.at(0).method, mentions("another root"));
}

TEST_CASE("a low iteration limit is no reason to take another root") {
  Problem problem({x(0) * x(0) - 4, x(1) + x(2) - 2, x(1) - x(2) + (x(0) + 2) * pow(x(1), 3)},
                  {1, 50, 1});
  CHECK(solve(problem, {.max_iterations = 3}).status == Status::IterationLimit);
  CHECK(problem.state.value[0] == Approx(2));
}

TEST_CASE("going back in vain leaves the first root, and names what the block was given") {
  Problem problem({x(0) * x(0) - 9, exp(x(1)) + x(0) * x(0)}, {-1, 0});
  const Report report = solve(problem);
  CHECK(problem.state.value[0] == Approx(-3));
  CHECK(finding(report, "inputs").message == "It was given x0 = -3.");
}

TEST_CASE("dependent equations are named, and only they") {
  const auto problem = [](double right_side) {
    return Problem(
        {x(0) + x(1) + x(2) - 3, x(0) - x(1) * x(2), 2 * x(0) + 2 * x(1) + 2 * x(2) - right_side},
        {1, 2, 0.5});
  };
  Problem contradictory = problem(7);
  const Report failed = solve(contradictory, {.effort = 0.01});
  CHECK(finding(failed, "dependent_equations").equations == std::vector<std::string>{"e0", "e2"});
  Problem repeated = problem(6);
  const Report solved = solve(repeated, {.diagnose = true});
  CHECK(finding(solved, "dependent_equations").equations == std::vector<std::string>{"e0", "e2"});
  CHECK_THAT(said(solved), mentions("may not be unique"));
}

TEST_CASE("a diagnosis estimates the condition and finds bad scales") {
  Problem problem({x(0) + x(1) - 2, x(0) + 1.000001 * x(1) - 2, 1e12 * (x(2) - x(0))}, {0, 0, 0});
  const Report report = solve(problem, {.diagnose = true});
  CHECK_THAT(finding(report, "condition").message, mentions("e+06"));
  CHECK(finding(report, "badly_scaled_equations").equations == std::vector<std::string>{"e2"});
}

TEST_CASE("a cycle is noticed early, and a long march is not taken for one") {
  Problem rootless({x(0) * x(0) + x(1) * x(1) + 1, x(0) - 2 * x(1)}, {3, 1});
  CHECK(solve(rootless, {.max_iterations = 1000, .effort = 0.01}).iterations < 100);
  Problem march({exp(x(0)) - x(1) - 1, x(1) - 0.5 * x(0) - 1}, {70, 1});
  const Report report = solve(march);
  CHECK(report.status == Status::Converged);
  CHECK(report.iterations > 60);
  CHECK(report.hard_blocks.empty());
}

}  // namespace qrcuda::test
