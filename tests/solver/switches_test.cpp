#include "kernels/balls/balls.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {
namespace {

// A string of `n` points over an obstacle, and under a ceiling if it has one. Its rows are scaled.
Problem string_over_obstacle(Index n, double scale, bool has_ceiling, std::vector<double>& floor) {
  std::vector<Term> rows;
  for (Index i = 0; i < n; ++i) {
    const double place = (i + 1.0) / (n + 1);
    floor.push_back(0.3 - 8 * std::pow(place - 0.25, 2));
    const Term sag = 2 * x(i) - (i > 0 ? x(i - 1) : 0) - (i + 1 < n ? x(i + 1) : 0);
    Term force = scale * (sag * std::pow(n + 1, 2) - (has_ceiling && place > 0.5 ? 12 : -1));
    if (has_ceiling) force = {Op::Max, {force, x(i) - 0.4}};
    rows.push_back(min(x(i) - floor.back(), force));
  }
  return {rows, std::vector<double>(n, 0)};
}

}  // namespace

TEST_CASE("an obstacle's contact is exact, on any mesh and for any stiffness") {
  const Index n = GENERATE(40, 3000);
  const double scale = GENERATE_COPY(1e-9, 1.0, 1e9 / n / n);
  const bool has_ceiling = GENERATE(false, true);
  CAPTURE(n, scale, has_ceiling);
  std::vector<double> floor;
  Problem problem = string_over_obstacle(n, scale, has_ceiling, floor);
  if (scale == 1) problem.state.lower = floor;
  const Report report = solve(problem);
  REQUIRE(report.status == Status::Converged);
  const std::vector<double>& u = problem.state.value;
  Index on_floor = 0, on_ceiling = 0;
  for (Index i = 1; i + 1 < n; ++i) {
    const double force = (2 * u[i] - u[i - 1] - u[i + 1]) * std::pow(n + 1, 2) -
                         (has_ceiling && (i + 1.0) / (n + 1) > 0.5 ? 12 : -1);
    on_floor += u[i] == floor[i] ? 1 : 0;
    on_ceiling += u[i] == 0.4 ? 1 : 0;
    REQUIRE((u[i] == floor[i] ? force > -1e-6
             : u[i] == 0.4    ? force < 1e-6
                              : u[i] > floor[i] && std::fabs(force) < 1e-6));
  }
  CHECK(on_floor > 0);
  CHECK((on_ceiling > 0) == has_ceiling);
}

TEST_CASE("a condition that cannot hold is not called solved") {
  Problem problem({min(x(0), x(1)), x(0) + x(1) + 1e-3}, {1, 1});
  CHECK(solve(problem).status != Status::Converged);
}

TEST_CASE("a bound that a condition does not imply is kept") {
  Problem problem({min(x(0), x(1)), x(0) - x(1) + 2}, {1, 1});
  problem.state.lower[0] = 0.5;
  CHECK(solve(problem).status != Status::Converged);
  CHECK(problem.state.value[0] >= 0.5);
}

TEST_CASE("solving again steps across the corners where valves open and shut") {
  auto [problem, valves] = pipes_with_valves(9, GENERATE(1, 2, 3));
  Solver solver(problem.system, problem);
  REQUIRE(solver.solve(problem.state, {}, {}).status == Status::Converged);
  const std::vector<double> before = problem.state.value;
  problem.state.value[0] = 0.2;
  const Report report = solver.solve(problem.state, {}, {});
  REQUIRE(report.status == Status::Converged);
  CHECK(report.route.folds == 0);
  CHECK(report.iterations < 100);
  int flips = 0;
  for (const auto& [flow, held_back] : valves) {
    CHECK(std::min(problem.state.value[flow], problem.state.value[held_back]) == 0);
    flips += (before[flow] == 0) != (problem.state.value[flow] == 0) ? 1 : 0;
  }
  CHECK(flips > 0);
}

TEST_CASE("a path goes round the two folds at the corners of a table, however near they are") {
  const double width = GENERATE(1.0, 0.1, 0.02);
  SystemBuilder builder(2);
  builder.add_table({{0, 2, 2 + width, 9}, {0}, {0, 2, 2 - width, 9}});
  builder.add_equation((look_up(0, x(1)) - x(0)).expression());
  Problem problem(std::move(builder).finish(), {1, 1});
  problem.state.fixed[0] = 1;
  Solver solver(problem.system, problem);
  REQUIRE(solver.solve(problem.state, {}, {}).status == Status::Converged);
  problem.state.value[0] = 2 - width / 2;
  require_root(solver.solve(problem.state, {}, {}), problem, {2 - width / 2, 2 - width / 2});
  problem.state.value[0] = 2.1;
  const Report report = solver.solve(problem.state, {}, {});
  CHECK(problem.state.value[1] > 2 + width);
  CHECK(report.route.folds == 2);
}

TEST_CASE("ball arithmetic encloses a table, also across a knot") {
  const Table table = random_table(5, 2, GENERATE(false, true));
  SystemBuilder builder(2);
  builder.add_equation(look_up(builder.add_table(table), x(0), x(1)).expression());
  builder.add_equation((x(0) - x(1)).expression());
  const System system = std::move(builder).finish();
  const std::vector<Index> both{0, 1};
  const Batch batch = BatchPacker(system).pack(both, both);
  const std::vector<double> tails(2, 0), radii(2, 1e-4);
  for (const double a : {-1.0, 0.1, table.first_knots[1], 30.0}) {
    const std::vector<double> point{a, 0.13};
    const balls::Enclosure sharp = balls::enclose_rows(batch, {point, tails, 192})[0];
    CHECK(sharp.value == Approx(system.tables->look_up(0, a, 0.13)).epsilon(1e-13));
    CHECK(sharp.radius < 1e-40);
    const balls::Enclosure wide = balls::enclose_rows(batch, {point, tails, 192, 0, radii})[0];
    for (const double move : {-1e-4, 1e-4})
      CHECK(std::fabs(system.tables->look_up(0, a + move, 0.13) - wide.value) <= wide.radius);
  }
}

}  // namespace qrcuda::test
