#include <numbers>
#include <random>

#include "solver/parametric/tracing.hpp"
#include "tests/hosts/sweep/checks.hpp"
#include "tests/solving.hpp"

// In all these models x0 is the input.
namespace qrcuda::test {
namespace {

Problem with_input(const std::vector<Term>& rows, const std::vector<double>& start,
                   double lower = -infinity) {
  Problem problem(rows, start);
  problem.state.fixed[0] = 1;
  std::fill(problem.state.lower.begin() + 1, problem.state.lower.end(), lower);
  return problem;
}

// A model that stays open, and is solved again and again.
struct Plant {
  explicit Plant(Problem of) : problem(std::move(of)) {
    REQUIRE(move_to(value(0)).status == Status::Converged);
  }

  Report move_to(double input, const Options& options = {}) {
    problem.state.value[0] = input;
    return solver.solve(problem.state, options);
  }
  double value(Index v) const { return problem.state.value[v]; }
  Tracing trace(double from, double to) {
    return parametric::trace(problem.system, problem, solver, {problem.state, {}, {}, {0}, {1}},
                             {from, to, 20});
  }

  Problem problem;
  Solver solver{problem.system, problem};
};

// Its folds are at x0 = 2, x1 = -1 and at x0 = -2, x1 = 1.
Term s_curve(const Term& own) { return own * own * own - 3 * own - x(0); }

// The substrate x1 feeds species that grow at these rates; x0 is the dilution.
Problem culture(const std::vector<Term>& growths, double dilution) {
  std::vector<Term> rows{x(0) * (10 - x(1))};
  for (Index k = 0; k < std::ssize(growths); ++k) {
    rows[0] = rows[0] - growths[k] * x(2 + k);
    rows.push_back(growths[k] * x(2 + k) - x(0) * x(2 + k));
  }
  std::vector<double> start{dilution, 0.5};
  start.resize(2 + growths.size(), 9);
  return with_input(rows, start, 0);
}

Term monod(double rate) { return rate * x(1) / (0.5 + x(1)); }

std::vector<std::pair<double, double>> folds_of(const Tracing& tracing) {
  std::vector<std::pair<double, double>> folds;
  for (size_t k = 0; k < tracing.inputs.size(); ++k) {
    if (tracing.is_fold[k] != 0) folds.emplace_back(tracing.inputs[k], tracing.outputs[k]);
  }
  return folds;
}

}  // namespace

TEST_CASE("solving again stays on a branch while there is one, and then jumps") {
  Plant plant(with_input({s_curve(x(1))}, {0, -2}));
  CHECK(plant.move_to(1.999).route.folds == 0);
  CHECK(plant.value(1) < -1);
  const Report report = plant.move_to(2.001);
  CHECK(report.route.folds == 2);
  CHECK_THAT(said(report), mentions("2 folds"));
  CHECK(plant.move_to(0).route.folds == 0);
  CHECK(plant.value(1) == Approx(std::sqrt(3)));
}

TEST_CASE("a small change costs only Newton's method") {
  Plant plant(with_input({s_curve(x(1)) + x(2), x(2) - 0.01 * x(1)}, {0, -2, 0}));
  Problem fresh = plant.problem;
  fresh.state.value[0] = 0.1;
  CHECK(plant.move_to(0.1).factorizations == solve(fresh).factorizations);
}

TEST_CASE("Newton's method is not trusted where it contracts to another branch") {
  SECTION("with the other sign") {
    Plant plant(with_input({x(1) * (x(1) - x(0))}, {1, 1}));
    plant.move_to(10);
    CHECK(plant.value(1) == Approx(10));
  }
  SECTION("by a formula") {
    Plant plant(with_input({pow(x(1) - x(0), 2) - 1}, {0, 1}));
    plant.move_to(10);
    CHECK(plant.value(1) == Approx(11));
  }
  SECTION("beyond a resonance") {
    const Term square = x(1) * x(1), detuning = 1 - x(0) * x(0) + 0.3 * square;
    Plant plant(
        with_input({square * (detuning * detuning + 0.01 * x(0) * x(0)) - 0.16}, {0.6, 0.5}, 0));
    plant.move_to(1.5);
    CHECK(plant.value(1) > 2);
  }
}

TEST_CASE("a new start, a bound or effort=0 overrules the last solution") {
  Plant plant(with_input({s_curve(x(1))}, {0, -2}));
  plant.problem.state.value[1] = 2;
  CHECK(!plant.move_to(1).route.has_path());
  CHECK(plant.value(1) > 1);
  plant.problem.state.upper[1] = -1;
  CHECK(!plant.move_to(-1).route.has_path());
  CHECK(plant.value(1) < -1);
  CHECK(!plant.move_to(-1.1, {.effort = 0}).route.has_path());
}

TEST_CASE("where a path ends, the diagnosis says how far it went") {
  const auto diagnosis = [](Problem problem, double input) {
    Plant plant(std::move(problem));
    const double base = plant.value(0), root = plant.value(1);
    const Report report = plant.move_to(input, {.effort = 0.01});
    REQUIRE(report.diagnosis.at(1).kind == "end_of_path");
    // From the last solution, and not from the point at which that failed.
    CHECK(plant.move_to(base).route.has_path());
    CHECK(plant.value(1) == Approx(root));
    return report.diagnosis[1].message;
  };
  CHECK_THAT(diagnosis(with_input({x(1) * x(1) + x(0) - 4}, {0, -2}), 5),
             mentions("x0 = 4, where the solution turns back"));
  CHECK_THAT(diagnosis(with_input({x(1) + x(0) - 3}, {0, 1}, 0), 5),
             mentions("x0 = 3, where x1 reaches 0"));
  CHECK_THAT(diagnosis(with_input({x(1) / (1 + x(1)) - x(0)}, {0.5, 1}, 0), 2),
             mentions("x0 = 1, where x1 grows without limit"));
}

TEST_CASE("a path leaves washout where a culture can live, and takes it where none can") {
  Plant plant(culture({monod(0.8)}, 0.3));
  const Report flushed = plant.move_to(1.2);
  CHECK((flushed.route.is_trivial && flushed.route.folds == 0));
  CHECK_THAT(said(flushed), mentions("washout: x2"));
  CHECK(!plant.move_to(0.4).route.is_trivial);
  CHECK(plant.value(2) == Approx(9.5));
}

TEST_CASE("of two species, the one that takes hold first is found") {
  Plant plant(culture({monod(0.7), monod(0.8)}, 1.2));
  plant.move_to(0.4);
  CHECK(plant.value(2) == Approx(0).margin(1e-12));
  CHECK(plant.value(3) == Approx(9.5));
}

TEST_CASE("like tanks in series leave washout together") {
  const auto growth = [](Index tank) { return 0.8 * x(tank) / (0.5 + x(tank)) * x(tank + 1); };
  const Problem tanks =
      with_input({x(0) * (10 - x(1)) - growth(1), growth(1) - x(0) * x(2),
                  x(0) * (x(1) - x(3)) - growth(3), growth(3) + x(0) * (x(2) - x(4))},
                 {1.2, 0.5, 9, 0.5, 9}, 0);
  Plant plant(tanks);
  plant.move_to(0.4);
  CHECK(plant.value(2) == Approx(9.5));
  const Swept swept(tanks, {}, {0}, {0.4, 0.9});
  CHECK(swept.outputs[2] == Approx(9.5));
  CHECK((!swept.routes[0].is_trivial && swept.routes[1].is_trivial));
}

TEST_CASE("a culture that its substrate inhibits shows hysteresis against washout") {
  // Growth is at most 1/3, and is 10/111 on the feed itself.
  Plant plant(culture({x(1) / (1 + x(1) + x(1) * x(1))}, 0.25));
  CHECK(plant.move_to(0.4).route.is_trivial);
  CHECK(plant.move_to(0.25).route.is_trivial);
  CHECK(!plant.move_to(0.05).route.is_trivial);
  plant.move_to(0.25);
  CHECK(plant.value(1) == Approx((3 - std::sqrt(5)) / 2));
}

TEST_CASE("a strut buckles to the side of its start, and a proper root goes straight on") {
  const double side = GENERATE(1.0, -1.0);
  Plant strut(with_input({x(1) - x(0) * call(Op::Sin, x(1))}, {0.5, 0.3 * side}));
  strut.move_to(std::numbers::pi / 2);
  CHECK(strut.value(1) == Approx(side * std::numbers::pi / 2));
  const Term lean = x(1) - 2;
  Plant shifted(with_input({lean - x(0) * call(Op::Sin, lean)}, {0.5, 2 + 0.3 * side}));
  CHECK(shifted.move_to(1.5).route.folds == 0);
  CHECK(shifted.value(1) == Approx(2));
}

TEST_CASE("identical units go round their folds together") {
  const Index units = GENERATE(2, 3);
  std::vector<Term> rows;
  for (Index k = 1; k <= units; ++k) rows.push_back(s_curve(x(k)));
  std::vector<double> start(units + 1, -2);
  start[0] = -2.5;
  Plant plant(with_input(rows, start));
  CHECK(plant.move_to(18).route.folds == 2);
  for (Index k = 1; k <= units; ++k) CHECK(plant.value(k) == Approx(3));
}

TEST_CASE("a curve's folds are located, whether they are smooth or corners") {
  const Term broken = x(1) - call(Op::Abs, x(1) + 1) + call(Op::Abs, x(1) - 1);
  const bool has_corners = GENERATE(false, true);
  const Term slope = GENERATE(0.1, 1.0, 10.0);
  Plant plant(with_input({has_corners ? 2 * broken - x(0) : s_curve(x(1)), x(2) - slope * x(0)},
                         {-5, -3, 0}));
  const Tracing tracing = plant.trace(-5, 5);
  const auto folds = folds_of(tracing);
  REQUIRE(folds.size() == 2);
  const double within = has_corners ? 1e-5 : 1e-8;
  CHECK(folds[0].first == Approx(2).epsilon(within).scale(0));
  CHECK(folds[0].second == Approx(-1).epsilon(10 * within));
  CHECK(folds[1].first == Approx(-2).epsilon(within).scale(0));
  CHECK(tracing.inputs.back() == 5);
}

TEST_CASE("a line over many decades has the folds of a short one") {
  const double heat = GENERATE(8.0, 12.0, 20.0), far = GENERATE(1.0, 1e3, 1e6, 1e9);
  CAPTURE(heat, far);
  const Term conversion = x(0) * (1 - x(1)) * call(Op::Exp, heat * x(1));
  Plant reactor(with_input({x(1) - conversion}, {0, 0}));
  CHECK(folds_of(reactor.trace(0, far)).size() == 2);
  // Farther on, 1 - x1 is lost in rounding, and a search finishes the way.
  if (far <= 1e3) CHECK(reactor.move_to(far).route.folds == 2);
}

TEST_CASE("a path goes on while a divisor keeps some digits") {
  // A stream cools from 360 towards 283 over x0 transfer units, and x1 = 360 is a false root.
  const Term log_mean = x(2) * log(77 / (x(1) - 283)) - x(0) * (360 - x(1));
  Plant pipe(with_input({x(2) - (360 - x(1)), log_mean}, {1, 311, 49}));
  const double units = GENERATE(10.0, 26.0, 28.0);
  CHECK(pipe.move_to(units).route.folds == 0);
  CHECK((pipe.value(1) - 283) / (77 * std::exp(-units)) == Approx(1).epsilon(0.01));
}

TEST_CASE("a curve ends where it comes back, or at a bound") {
  Plant circle(with_input({x(0) * x(0) + x(1) * x(1) - 25}, {3, 4}));
  Tracing tracing = circle.trace(3, 9);
  CHECK_THAT(said(tracing.report), mentions("comes back to x0 = 3"));
  CHECK(tracing.outputs.back() == Approx(-4));
  circle.problem.state.lower[1] = -3;
  tracing = circle.trace(3, 9);
  CHECK_THAT(said(tracing.report), mentions("ends at x0 = 4, where x1 reaches -3"));
}

TEST_CASE("every row of a sweep has the root that solving again gives it") {
  // x0 and x1 are the inputs. A staircase of S-curves, whose sheets meet in several cusps.
  Problem problem({x(2) + x(1) * call(Op::Sin, x(2)) - x(0), x(3) * x(3) - x(2) * x(2) - 1},
                  {0, 0.5, 0, 1});
  problem.state.fixed[0] = problem.state.fixed[1] = 1;
  std::mt19937 random(GENERATE(1, 2));
  std::vector<double> inputs;
  for (int row = 0; row < 1500; ++row) {
    inputs.push_back(std::uniform_real_distribution(-10.0, 10.0)(random));
    inputs.push_back(std::uniform_real_distribution(0.0, 2.5)(random));
  }
  const Swept swept(problem, {.threads = GENERATE(1, 3)}, {0, 1}, inputs, GENERATE(30, 1500));
  Solver solver(problem.system, problem);
  REQUIRE(solver.solve(problem.state, {}).status == Status::Converged);
  for (size_t row = 0; row < swept.statuses.size(); ++row) {
    State own = problem.state;
    std::copy_n(&inputs[2 * row], 2, own.value.begin());
    const Report report = solver.solve(own, {});
    CAPTURE(own.value);
    REQUIRE(swept.statuses[row] == Status::Converged);
    REQUIRE(swept.routes[row] == report.route);
    REQUIRE(swept.outputs[4 * row + 2] == Approx(own.value[2]).margin(1e-8));
  }
}

TEST_CASE("rows on either side of a cusp keep their own sheets, though no path meets a fold") {
  // A strut with the load x0 and the flaw x1, which leans the way that it did as it buckled.
  Problem problem({x(2) - x(0) * call(Op::Sin, x(2)) - x(1)}, {0.5, 0.02, 0});
  problem.state.fixed[0] = problem.state.fixed[1] = 1;
  std::mt19937 random(1);
  std::vector<double> inputs;
  for (int row = 0; row < 3000; ++row) {
    inputs.push_back(std::uniform_real_distribution(0.2, 2.0)(random));
    inputs.push_back(std::uniform_real_distribution(-0.05, 0.05)(random));
  }
  const Swept swept(problem, {}, {0, 1}, inputs, GENERATE(300, 3000));
  for (size_t row = 0; row < swept.statuses.size(); ++row) {
    const double load = inputs[2 * row],
                 flaw_at_buckling = std::lerp(0.02, inputs[2 * row + 1], 0.5 / (load - 0.5));
    CAPTURE(load, flaw_at_buckling);
    if (load > 1.1 && flaw_at_buckling < 0) REQUIRE(swept.outputs[3 * row + 2] < 0);
    if (load > 1.4 && flaw_at_buckling > 0.003) REQUIRE(swept.outputs[3 * row + 2] > 0);
  }
}

TEST_CASE("a sweep whose base case is singular begins its paths at its first regular root") {
  const Problem pipe = with_input({x(1) * call(Op::Abs, x(1)) - x(0)}, {0, 0});
  const Swept swept(pipe, {}, {0}, {0, 4, 9, -16});
  CHECK_THAT(swept.notes, mentions("paths begin at x0 = 4"));
  CHECK_THAT(swept.outputs,
             Catch::Approx(std::vector<double>{0, 0, 4, 2, 9, 3, -16, -4}).margin(1e-6));
}

}  // namespace qrcuda::test
