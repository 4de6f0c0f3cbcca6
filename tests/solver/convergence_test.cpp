#include <numbers>

#include "kernels/conditioning.hpp"
#include "kernels/linear/row_partition.hpp"
#include "tests/solver/bench.hpp"

namespace qrcuda::test {

TEST_CASE("planted roots are found by every method") {
  const auto [key, value] =
      GENERATE(table<std::string, std::string>({{"linear", "auto"},
                                                {"linear", "lu"},
                                                {"linear", "qr"},
                                                {"line_search", "nonmonotone"},
                                                {"candidate", "lowest"},
                                                {"candidates", "1"},
                                                {"threads", "3"}}));
  const unsigned seed = GENERATE(range(0, 5));
  CAPTURE(key, value, seed);
  Options options;
  set_option(options, key, value);
  Planted planted = planted_root({1, 1, 2, 7, 1, 30, 3, 3, 150, 1, 1}, seed);
  const Report report = solve(planted.problem, options);
  require_root(report, planted.problem, planted.root, 1e-8);
  CHECK(report.equations == 200);
  CHECK(report.largest_block == 150);
  CHECK(report.factorizations.contains("SPQR") == (value == "qr"));
}

TEST_CASE("a mesh goes to multigrid, or for LU to UMFPACK, however its variables are numbered") {
  Problem problem = mesh(150);
  const bool wants_lu = GENERATE(false, true);
  const Report report =
      solve(problem, {.linear = wants_lu ? linear::Method::Lu : linear::Method::Auto});
  CHECK(report.status == Status::Converged);
  CHECK(report.factorizations.contains(wants_lu ? "UMFPACK" : "multigrid"));
}

TEST_CASE("single equations reach the root that the start leads to") {
  const Term cubic = (x(0) + 3) * (x(0) - 1) * (x(0) - 2);
  const std::vector<std::tuple<Term, double, double>> cases{
      {x(0) * x(0) - 4, 3, 2},
      {x(0) * x(0) - 4, -3, -2},
      {cubic, 1.1, 1},
      {call(Op::Sin, x(0)), 6, 2 * std::numbers::pi},
      {x(0) * x(0) - 1e-24, 1, 1e-12},
      {1e-12 * (x(0) * exp(x(0)) - std::exp(1)), 0.5, 1},
      {x(0) + sqrt(x(0)) - 6, 0, 4},                          // Infinite slope.
      {x(0) + log(x(0) - 5) - 6, 1, 6},                       // Undefined start.
      {pow(x(0), 3) - 2 * x(0) + 2, 0, -1.7692923542386314},  // Newton cycles.
      {call(Op::Atan, x(0) - 1e6) + 0 * x(0), 0, 1e6}};
  for (const auto& [term, start, root] : cases) {
    CAPTURE(start, root);
    Problem problem({term}, {start});
    require_root(solve(problem), problem, {root});
  }
}

TEST_CASE("bounds choose between roots, and may be touched") {
  Problem problem({pow(x(0), 2) - 4, x(1) * (1 + x(2)), x(2) * x(2) + x(1) - 9}, {-3, 0.5, 1});
  problem.state.lower = {-1, 0, 0};
  require_root(solve(problem), problem, {2, 0, 3});
}

TEST_CASE("huge and tiny quantities in one block both come out right") {
  Problem problem({x(0) - 1e9 - 1e20 * x(1), x(1) * x(1) * x(0) - 1.1e-15}, {1e9, 1e-6});
  require_root(solve(problem), problem, {1.1e9, 1e-12}, 1e-9);
}

TEST_CASE("a Jacobian that is singular at the start or the root is no obstacle") {
  Problem at_start({x(0) * x(1) - 2, x(0) + x(1) - 3}, {0, 0});
  const Report report = solve(at_start);
  CHECK(report.status == Status::Converged);
  CHECK(report.factorizations.contains("SPQR"));
  Problem at_root({pow(x(0) - x(1), 2), x(0) + x(1) - 2}, {3, 0});
  require_root(solve(at_root), at_root, {1, 1}, 1e-6);
}

TEST_CASE("an undefined defined variable matters only where it is used") {
  SystemBuilder builder(3);
  const Term in_block = x(builder.define(log(x(0)).expression()));
  const Term upstream = x(builder.define(sqrt(x(2)).expression()));
  builder.add_equation((if_else(x(0) > 0, in_block, x(0)) + x(1) + 1).expression());
  builder.add_equation((if_else(x(2) > 0, upstream, x(0)) - x(1) + 3).expression());
  builder.add_equation((x(2) + 1).expression());
  Problem problem(std::move(builder).finish(), {-1, 0, 1});
  require_root(solve(problem), problem, {-2, 1, -1});
}

TEST_CASE("values and fixed flags may change between solves") {
  Problem problem({x(0) * x(1) - 6}, {2, 1});
  Solver solver(problem.system, problem);
  problem.state.fixed = {1, 0};
  require_root(solver.solve(problem.state, {}), problem, {2, 3});
  problem.state.fixed = {0, 1};
  problem.state.value[1] = 12;
  require_root(solver.solve(problem.state, {}), problem, {0.5, 12});
}

TEST_CASE("a nonmonotone search takes steps that a monotone one refuses") {
  const auto iterations = [](LineSearch search) {
    // Wood's function, whose valleys are curved.
    const Term first = x(1) - x(0) * x(0);
    const Term second = x(3) - x(2) * x(2);
    Problem problem(
        {-200 * x(0) * first - (1 - x(0)), 200 * first + 20.2 * (x(1) - 1) + 19.8 * (x(3) - 1),
         -180 * x(2) * second - (1 - x(2)), 180 * second + 20.2 * (x(3) - 1) + 19.8 * (x(1) - 1)},
        {-30, -10, -30, -10});
    const Report report = solve(problem, {.line_search = search});
    REQUIRE(report.status == Status::Converged);
    return report.iterations;
  };
  CHECK(iterations(LineSearch::Nonmonotone) < iterations(LineSearch::Monotone));
}

TEST_CASE("a block's errors are the same in vectors as one by one") {
  const Index size = GENERATE(2, 7, 8, 9, 70);
  Bench bench(planted_root({size}, size).problem);
  Linearization& linear = bench.block.linear;
  const Batch& batch = linear.batch;
  const Fit fit = linear.find_direction(0, linear.move_to(bench.x)).fit;
  Errors errors;
  double norm = 0;
  for (Index i = 0; i < batch.free_size(); ++i) {
    double row_norm = 0;
    for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k)
      row_norm += std::fabs(linear.at.jacobian[k]) * linear.scales.variable[batch.columns[k]];
    const double residual = linear.at.residual[i], nominal = linear.box.row_nominal[i];
    errors.add_row(residual, linear.scales.size[i], row_norm, nominal);
    errors.add_variable(bench.x[i], linear.direction[i], linear.box.nominal[i]);
    norm += std::pow(residual * row_weight(row_norm, linear.scales.size[i], nominal), 2);
  }
  CHECK(fit.norm == Approx(norm).epsilon(1e-14));
  CHECK(fit.errors.residual == errors.residual);
  CHECK(fit.errors.strict == errors.strict);
  CHECK(fit.errors.correction == errors.correction);
  CHECK(fit.errors.unsettled == errors.unsettled);
}

TEST_CASE("a NaN in any lane makes the greatest of a run of rows endless") {
  const Index undefined = GENERATE(range(-1, 19));
  const double found = linear::RowPartition(19, 1).greatest(
      [=](Index i) { return i == undefined ? not_a_number : i % 7; });
  CHECK(found == (undefined < 0 ? 6 : infinity));
}

TEST_CASE("a 0 that is lost in rounding spreads as far as that rounding, and no farther") {
  Bench bench(Problem({x(0) - x(1), x(1) + x(2) - 1, x(2) - 1 - x(0)}, {1e-20, 1e-20, 1}));
  OwnScales block(bench.block.batch, bench.block.box, bench.cpu, 1);
  block.set_floor(1e-100);
  block.linear.move_to(bench.x);
  for (const double spread : find_spread(block.linear, bench.block.box)) {
    CHECK(std::fabs(spread) > 1e-19);
    CHECK(std::fabs(spread) < 1e-14);
  }
}

}  // namespace qrcuda::test
