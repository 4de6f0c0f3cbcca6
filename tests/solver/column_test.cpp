#include "tests/solver/bench.hpp"

namespace qrcuda::test {
namespace {

// Three species with constant molar overflow. The last variable is the fixed flow of reflux.
struct Column {
  static constexpr Index species = 3, width = 4 * species + 1;
  static constexpr double vapour = 2.3, feed = species;

  static Index liquid(Index stage, Index i) { return stage * width + 1 + 4 * i; }
  static Term in_liquid(Index stage, Index i) { return x(liquid(stage, i)); }
  static Term in_vapour(Index stage, Index i) { return x(liquid(stage, i) + 1); }

  Term reflux() const { return x(stages * width); }
  Term leaving(Index stage) const {
    if (stage == stages - 1) return reflux() + (feed - vapour);
    return reflux() + (stage >= stages / 2 ? feed : 0);
  }

  Term balance(Index s, Index i) const {
    const Term from_above =
        s == 0 ? reflux() * in_vapour(0, i) : leaving(s - 1) * in_liquid(s - 1, i);
    const Term from_below = s + 1 == stages ? Term(0) : vapour * in_vapour(s + 1, i);
    return from_above + from_below + (s == stages / 2 ? 1 : 0) - leaving(s) * in_liquid(s, i) -
           vapour * in_vapour(s, i);
  }

  Problem from_flat_start() const {
    std::vector<Term> rows;
    std::vector<double> start;
    for (Index s = 0; s < stages; ++s) {
      rows.push_back(in_vapour(s, 0) + in_vapour(s, 1) + in_vapour(s, 2) - 1);
      start.push_back(365);
      for (Index i = 0; i < species; ++i) {
        const Term saturation = x(liquid(s, i) + 2), activity = x(liquid(s, i) + 3);
        rows.push_back(saturation - exp(11 * (1 - (350 + 15 * i) / x(s * width))));
        rows.push_back(activity - exp(0.1 * pow(1 - in_liquid(s, i), 2)));
        rows.push_back(in_vapour(s, i) - activity * saturation * in_liquid(s, i));
        rows.push_back(balance(s, i));
        start.insert(start.end(), {1.0 / species, 1.0 / species, 1, 1});
      }
    }
    start.push_back(1.38);
    Problem problem(rows, start);
    problem.state.fixed.back() = 1;
    std::ranges::fill(problem.state.lower, 0);
    return problem;
  }

  Index stages;
};

}  // namespace

TEST_CASE("the factors of a long column grow only as its length does") {
  Bench bench(Column{600}.from_flat_start());
  bench.block.linearize(bench.x);
  const linear::Matrix matrix = bench.block.linear.equilibrated().matrix;
  const auto factors = linear::make_sparse_lu(matrix);
  REQUIRE(factors->factor());
  CHECK(factors->name() == "KLU");
  CHECK(factors->entry_count() < 4 * matrix.columns.size());
}

TEST_CASE("a solve with a column's factors keeps the digits of its traces, row by row") {
  Problem problem = Column{1000}.from_flat_start();
  REQUIRE(solve(problem).status == Status::Converged);
  Bench bench(problem);
  bench.block.linearize(bench.x);
  const Scales& scales = bench.block.linear.scales;
  REQUIRE(std::ranges::min(scales.size) < linear::largest_trace);
  const Batch& batch = bench.block.batch;
  const std::span<const double> slopes = bench.block.linear.at.jacobian;
  const linear::Matrix jacobian{
      batch.size(), batch.row_start, batch.columns, {slopes.begin(), slopes.end()}};
  const rescue::Vector step = bench.block.solve(scales.size);
  double worst = 0;
  for (Index row = 0; row < batch.size(); ++row)
    worst = worse(worst, std::fabs(jacobian.row_times(row, step) / scales.size[row] + 1));
  CHECK(worst < 1e-6);
}

TEST_CASE("a correction that all but cancels a trace cancels it") {
  const std::vector<double> point{1e-20, 1e-20, 1e-3}, nominal(3, 1);
  std::vector<double> correction{-0.999999999e-20, -0.9e-20, -0.999999999e-3};
  linear::Traces{point, nominal}.cancel(correction);
  CHECK(correction == std::vector{-1e-20, -0.9e-20, -0.999999999e-3});
}

TEST_CASE("a column is solved again without a path, though its residuals rise at first") {
  Problem problem = Column{200}.from_flat_start();
  Solver solver(problem.system, problem);
  REQUIRE(solver.solve(problem.state, {}).status == Status::Converged);
  problem.state.value.back() *= 1.01;
  const Report report = solver.solve(problem.state, {});
  CHECK(report.route.folds == 0);
  CHECK(report.iterations <= 6);
}

}  // namespace qrcuda::test
