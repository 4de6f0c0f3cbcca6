#include <algorithm>
#include <random>

#include "core/system/limits.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {
namespace {

// Bacteria x1 grow on a substrate x0, in a tank that is diluted at this rate.
Problem chemostat(double dilution) {
  const Term growth = 0.5 * x(0) / (2 + x(0)) * x(1);
  Problem problem({dilution * (100 - x(0)) - growth / 0.4, growth - dilution * x(1)}, {100, 0.01});
  problem.state.lower = {0, 0};
  return problem;
}

// A cooled reactor with three steady states: its conversion and its temperature.
std::vector<Term> reactor(Index first) {
  const Term rate = 0.072 * (1 - x(first)) * exp(x(first + 1) / (1 + x(first + 1) / 20));
  return {rate - x(first), 8 * rate - 1.3 * x(first + 1)};
}

Problem over_specified(double total) {
  return {{x(0) * x(1) - 6, x(0) - x(1) - 1, x(2) - x(0) - x(1), x(2) + x(0) + x(1) - total},
          {2.5, 1.5, 1}};
}

}  // namespace

TEST_CASE("a washout is passed over if there is a proper root, and noted if not") {
  for (const double dilution : {0.05, 0.2, 0.45}) {
    Problem problem = chemostat(dilution);
    const double substrate = 2 * dilution / (0.5 - dilution);
    require_root(solve(problem), problem, {substrate, 0.4 * (100 - substrate)});
  }
  Problem flushed = chemostat(0.6);
  const Report report = solve(flushed);
  require_root(report, flushed, {100, 0});
  CHECK_THAT(said(report), mentions("washout: x1"));
}

TEST_CASE("a washout shows through a chain of intermediates") {
  SystemBuilder builder(2);
  const Term rate = x(builder.define((0.5 * x(0) / (2 + x(0)) * x(1)).expression()));
  const Term growth = x(builder.define((0.4 * rate).expression()));
  builder.add_equation((0.3 * (100 - x(0)) - rate).expression());
  builder.add_equation((growth - 0.3 * x(1)).expression());
  Problem flushed(std::move(builder).finish(), {100, 0.01});
  flushed.state.lower = {0, 0};
  const Report report = solve(flushed);
  require_root(report, flushed, {100, 0});
  CHECK_THAT(said(report), mentions("washout: x1"));
}

TEST_CASE("a component that is not fed is no washout") {
  Problem problem({x(0) + x(0) * x(1), x(1) * x(1) + x(0) - 4}, {0.5, 1});
  problem.state.lower = {0, 0};
  const Report report = solve(problem);
  require_root(report, problem, {0, 2});
  CHECK(said(report).empty());
}

TEST_CASE("two liquids split, though identical phases solve their equations too") {
  const auto activity = [](const Term& share) { return share * exp(2.6 * pow(1 - share, 2)); };
  Problem problem({activity(x(0)) - activity(x(1)), activity(1 - x(0)) - activity(1 - x(1))},
                  {0.45, 0.6});
  problem.state.lower = {0, 0};
  problem.state.upper = {1, 1};
  REQUIRE(solve(problem).status == Status::Converged);
  CHECK(std::ranges::min(problem.state.value) == Approx(0.12397).epsilon(1e-4));
  CHECK(std::ranges::max(problem.state.value) == Approx(0.87603).epsilon(1e-4));
}

TEST_CASE("a leap to a negative voltage is passed over for the root on the start's side") {
  Problem bus({x(0) * call(Op::Sin, x(1)) - 0.1, x(0) * call(Op::Cos, x(1)) - x(0) * x(0) - 0.05},
              {0.55, 0.6});
  const double voltage = std::sqrt((0.9 - std::sqrt(0.76)) / 2);
  const Report report = solve(bus);
  require_root(report, bus, {voltage, std::asin(0.1 / voltage)});
  CHECK_THAT(said(report), mentions("passed over"));
}

TEST_CASE("a second opinion never trades the start's branch for another") {
  for (int load = 1; load <= 4; ++load) {
    for (int lift = -20; lift <= 30; lift += 5) {
      const std::vector<Term> rows{x(0) * call(Op::Sin, x(1)) - load / 10.0,
                                   x(0) * call(Op::Cos, x(1)) - x(0) * x(0) - lift / 400.0};
      Problem plain(rows, {1, 1}), checked(rows, {1, 1});
      const auto is_high = [](const std::vector<double>& at) {
        return 2 * at[0] * std::cos(at[1]) > 1 && at[0] > 0;
      };
      if (solve(plain, {.effort = 0}).status != Status::Converged || !is_high(plain.state.value))
        continue;
      INFO(load << ' ' << lift);
      require_root(solve(checked), checked, plain.state.value);
    }
  }
}

TEST_CASE("the roots of a block are listed, the default one first") {
  Problem plain(reactor(0), {0.1, 1}), listed(reactor(0), {0.1, 1});
  CHECK(solve(plain).roots.empty());
  Report report = solve(listed, {.roots = 5});
  REQUIRE(report.roots.size() == 3);
  CHECK(report.roots[0] == plain.state.value);
  CHECK(listed.state.value == plain.state.value);
  CHECK_THAT(said(report), mentions("There may be others"));
  std::ranges::sort(report.roots);
  CHECK(report.roots[0][1] == Approx(0.88597).epsilon(1e-4));
  CHECK(report.roots[1][1] == Approx(2.75175).epsilon(1e-4));
  CHECK(report.roots[2][1] == Approx(4.70499).epsilon(1e-4));
}

TEST_CASE("the roots of several blocks are combined, each way once") {
  Problem problem({x(0) * x(0) - 4, x(1) * x(1) - x(0) - 7}, {1, 1});
  std::vector<std::vector<double>> roots = solve(problem, {.roots = 9}).roots;
  std::ranges::sort(roots);
  REQUIRE(roots.size() == 4);
  CHECK(roots[0][1] == Approx(-std::sqrt(5)));
  CHECK(roots[3][1] == Approx(3));
  CHECK(solve(problem, {.roots = 2}).roots.size() == 2);
}

TEST_CASE("a redundant equation is checked, and one that disagrees is named") {
  Problem problem = over_specified(10);
  const Report refused = solve(problem);
  CHECK(refused.status == Status::OverSpecified);
  CHECK_THAT(said(refused), mentions("overspecified=check"));
  require_root(solve(problem, {.overspecified = Surplus::Check}), problem, {3, 2, 5});

  problem = over_specified(11);
  const Report report = solve(problem, {.overspecified = Surplus::Check});
  CHECK(report.status == Status::Infeasible);
  CHECK(report.diagnosis.at(0).kind == "disagreeing_equations");
  CHECK(report.diagnosis.at(0).equations.size() == 1);
}

TEST_CASE("a closed loop keeps its total, wherever that stands among the balances") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const Index size = 3 + trial;
    const auto flow = [&](Index k) { return pow((1.0 + k % size) * x(k % size), 1.5); };
    std::vector<Term> rows;
    std::vector<double> root;
    Term total = 0;
    for (Index k = 0; k < size; ++k) {
      rows.push_back(flow(k) - flow(k + 1));
      root.push_back(1.0 / (1 + k));
      total = total + x(k) - root.back();
    }
    rows.push_back(total);
    std::ranges::shuffle(rows, random);
    Problem problem(rows, std::vector<double>(size, 0.5));
    require_root(solve(problem, {.overspecified = Surplus::Check}), problem, root);
  }
}

TEST_CASE("a product whose limit is 0 has that value") {
  Problem problem({x(1) - x(0) * log(x(0)) - 1, x(2) - 64 / x(0) * pow(x(0), 2) - 2}, {0, 5, 5});
  problem.state.fixed[0] = 1;
  require_root(solve(problem), problem, {0, 1, 2});
  problem.state.value[0] = 2;
  require_root(solve(problem), problem, {2, 1 + 2 * std::log(2), 130});
  for (Form form : problem.system.forms) {
    const std::vector<Node> once = form.nodes;
    fill_in_limits(form);
    CHECK(form.nodes == once);
  }
}

TEST_CASE("a quotient with another limit is named, with a way to rewrite it") {
  Problem problem({x(2) - (x(0) - x(1)) / log(x(0) / x(1))}, {10, 10, 1});
  problem.state.fixed = {1, 1, 0};
  const Report report = solve(problem);
  CHECK(report.status == Status::EvaluationError);
  CHECK_THAT(said(report), mentions("give the limit in a branch"));
}

}  // namespace qrcuda::test
