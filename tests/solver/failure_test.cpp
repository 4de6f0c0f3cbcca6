#include "core/support/error.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {

TEST_CASE("what merely looks like a root is not one") {
  const Term y = x(0);
  const std::vector<Term> cases{exp(y),
                                1 / y,
                                y / (1 + y) - 1,
                                call(Op::Tanh, y) + 0 * y - 1,
                                1 / (y - 1) + 0 * y,
                                y * y + 1e-6,
                                sqrt(y) + 1,
                                1e-12 * (y * y + 1),
                                if_else(y > 1, y, y - 2) - 0.5};
  for (size_t k = 0; k < cases.size(); ++k) {
    CAPTURE(k);
    Problem alone({cases[k]}, {2});
    CHECK(solve(alone).status != Status::Converged);
    Problem in_block({cases[k] + 0 * x(1), x(1) - x(0)}, {2, 2});
    CHECK(solve(in_block, {.effort = 0.05}).status != Status::Converged);
  }
  // From here a new start may lie where exp has underflowed to 0.
  Problem far({exp(y) + 0 * x(1), x(1) - x(0)}, {-300, -300});
  CHECK(solve(far, {.effort = 0.05}).status != Status::Converged);
}

TEST_CASE("a root beyond a bound is named") {
  Problem problem({x(1) - 5, x(0) + x(1) - 2}, {1, 1});
  problem.state.lower[0] = 0;
  const Report report = solve(problem);
  CHECK(report.status == Status::Infeasible);
  CHECK_THAT(said(report), mentions("x0 is forced to -3, below its lower bound of 0, by e1."));
  CHECK(problem.state.value[0] >= 0);
}

TEST_CASE("a block's root just beyond a bound is refused, and named") {
  Problem problem({x(0) + x(1) - 1, x(1) - 9e-13 * x(0) * x(0)}, {0.5, 0.5});
  problem.state.lower[1] = 1e-12;
  const Report report = solve(problem);
  CHECK(report.status == Status::Infeasible);
  CHECK_THAT(said(report), mentions("x1 is forced to 9e-13, below its lower bound of 1e-12, by a "
                                    "block of 2 equations."));
  CHECK(report.diagnosis.front().variables == std::vector<std::string>{"x1"});
  CHECK(problem.state.value[1] >= 1e-12);
}

TEST_CASE("a domain error names the operation and its operand") {
  Problem problem({x(0) + 2, x(1) - log(x(0))}, {1, 1});
  const Report report = solve(problem);
  CHECK(report.status == Status::EvaluationError);
  CHECK_THAT(said(report), mentions("e1, where log(-2) is undefined"));
}

TEST_CASE("a root at 0/0 is reached or named, and the advice leads to it") {
  const int trial = GENERATE(range(0, 12));
  CAPTURE(trial);
  // A counter-current exchanger. With equal heat capacities, both ends have a difference of 20.
  const double imbalance = std::array{0.0, 1e-9, 1e-6}[trial % 3];
  const Term hot_end = 400 - x(1), cold_end = x(0) - 300;
  const auto exchanger = [&](const Term& mean) {
    return Problem({x(2) - 4 * mean, x(2) - (400 - x(0)), x(2) - (1 + imbalance) * (x(1) - 300)},
                   {330.0 + 3 * trial, 361.0 - 2 * trial, 50});
  };
  Problem log_mean = exchanger((hot_end - cold_end) / log(hot_end / cold_end));
  const Report report = solve(log_mean, {.effort = 0.02});
  if (report.status == Status::Converged) {
    CHECK(log_mean.state.value[2] == Approx(80).epsilon(1e-5));
  } else {
    CHECK_THAT(said(report), mentions("as a log-mean does at equal ends: e0.") ||
                                 mentions("e0, where division of 0 by zero"));
    CHECK_THAT(said(report), !mentions("run off"));
  }
  Problem rewritten = exchanger(pow((pow(hot_end, 1.0 / 3) + pow(cold_end, 1.0 / 3)) / 2, 3));
  REQUIRE(solve(rewritten).status == Status::Converged);
  CHECK(rewritten.state.value[2] == Approx(80).epsilon(1e-5));
}

TEST_CASE("an ordinary quotient or a pole is not taken for 0/0") {
  for (const Term& term : {(x(0) - 3) / (x(0) - 1) - 1, 1 / pow(x(0) - 1, 2) + 1}) {
    Problem problem({term + 0 * x(1), x(1) - x(0)}, {1.00001, 1.00001});
    const Report report = solve(problem, {.effort = 0.02});
    CHECK(report.status != Status::Converged);
    CHECK_THAT(said(report), !mentions("0/0"));
  }
}

TEST_CASE("a block that fails does not hold up its level, and like failures are counted") {
  std::vector<Term> rows{x(0) + x(1) - 3, x(0) * x(0) - x(1) + 1};
  for (Index v = 2; v < 40; v += 2) {
    rows.insert(rows.end(), {x(v) * x(v) + x(v + 1) * x(v + 1) + 1, x(v) - x(v + 1)});
  }
  Problem problem(rows, std::vector<double>(40, 0.7));
  const Report report = solve(problem);
  CHECK(report.status != Status::Converged);
  CHECK(problem.state.value[1] == Approx(2));
  CHECK_THAT(said(report), mentions("The same goes for 18 more."));
}

TEST_CASE("a system that is not square, or cannot be paired, says so") {
  Problem under({x(0) + x(1)}, {0, 0});
  Report report = solve(under);
  CHECK(report.status == Status::UnderSpecified);
  CHECK_THAT(said(report), mentions("not square: it has 1 equation and 2 unknowns"));

  Problem over({x(0) - x(1), x(0) - 2}, {0, 0});
  over.state.fixed[1] = 1;
  report = solve(over);
  CHECK(report.status == Status::OverSpecified);
  CHECK_THAT(said(report), mentions("could be freed: x1."));

  Problem singular({x(0) - 1, x(0) - 2, x(1) + x(2)}, {0, 0, 0});
  report = solve(singular);
  CHECK(report.status == Status::StructurallySingular);
  CHECK_THAT(said(report), mentions("structurally singular"));
}

TEST_CASE("constant rows and inequalities are checked") {
  const auto outcome = [](double constant, double upper) {
    SystemBuilder builder(2);
    builder.add_equation((x(0) - 2).expression());
    builder.add_equation((x(1) - constant).expression());
    builder.make_inequality(builder.add_equation((3 * x(0)).expression()), -infinity, upper);
    Problem problem(std::move(builder).finish(), {0, 1});
    problem.state.fixed[1] = 1;
    return solve(problem);
  };
  CHECK(outcome(1, 6).status == Status::Converged);
  CHECK(outcome(1, 6).equations == 2);
  CHECK_THAT(said(outcome(1.5, 6)), mentions("without unknowns do not hold: e1 is off by -0.5"));
  CHECK(outcome(1, 5).status == Status::Infeasible);
  CHECK_THAT(said(outcome(1, 5)), mentions("e2 is 6, above 5"));
}

TEST_CASE("crossed bounds are named") {
  Problem problem({x(0) - 1}, {1});
  problem.state.lower[0] = 2;
  problem.state.upper[0] = 1;
  CHECK_THAT(said(solve(problem)), mentions("No value lies within the bounds of x0."));
}

TEST_CASE("a fixed value outside its bounds is used, with a note") {
  Problem problem({x(0) - x(1)}, {0, -4});
  problem.state.fixed[1] = 1;
  problem.state.lower[1] = 0;
  const Report report = solve(problem);
  require_root(report, problem, {-4});
  CHECK_THAT(said(report), mentions("Fixed outside their bounds, and used as they are: x1."));
}

TEST_CASE("limits and interruptions end a solve with their own status") {
  Problem problem = mesh(8);
  CHECK(solve(problem, {.time_limit = 0}).status == Status::TimeLimit);
  CHECK(solve(problem, {.max_iterations = 1}).status == Status::IterationLimit);
  std::atomic<bool> stop = false;
  const Monitor monitor{[&] { return stop.load(); },
                        [&](const Progress& progress) { stop = progress.iteration == 1; }};
  CHECK(solve(problem, {}, monitor).status == Status::Interrupted);
}

TEST_CASE("bad options are refused with what would do") {
  Options options;
  CHECK_THROWS_WITH(set_option(options, "tolerence", "1"), mentions("did you mean tolerance?"));
  CHECK_THROWS_WITH(set_option(options, "linear", "svd"), mentions("auto, lu or qr"));
  CHECK_THROWS_AS(set_option(options, "threads", "1.5"), InputError);
  CHECK_THROWS_AS(set_option(options, "tolerance", "nan"), InputError);
  for (const OptionSpec& spec : option_table()) {
    CHECK_NOTHROW(set_option(options, spec.key, spec.value_in(options)));
  }
}

}  // namespace qrcuda::test
