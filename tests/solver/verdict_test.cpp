#include <random>

#include "solver/blocks/analysis.hpp"
#include "solver/verdict/verdict.hpp"
#include "tests/hosts/sweep/checks.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {
namespace {

// An increasing function, and a value that it only approaches.
struct Saturating {
  Term (*term)(const Term&);
  double (*value)(double);
  double limit;
};

const std::vector<Saturating> saturating{
    {[](const Term& u) { return call(Op::Tanh, u); }, [](double u) { return std::tanh(u); }, 1},
    {[](const Term& u) { return exp(u); }, [](double u) { return std::exp(u); }, 0},
    {[](const Term& u) { return call(Op::Erf, u); }, [](double u) { return std::erf(u); }, -1},
    {[](const Term& u) { return u / sqrt(1 + u * u); },
     [](double u) { return u / std::sqrt(1 + u * u); }, 1},
    {[](const Term& u) { return u / (1 + call(Op::Abs, u)); },
     [](double u) { return u / (1 + std::fabs(u)); }, -1},
    {[](const Term& u) { return 1 / (1 + exp(0 - u)); },
     [](double u) { return 1 / (1 + std::exp(-u)); }, 1},
};

// Rows g(A x) = c, with rows and variables scaled at random. The last variable is the first row's
// c.
struct ScaledSystem {
  explicit ScaledSystem(unsigned seed) : random(seed), size(1 + static_cast<Index>(seed % 5)) {
    std::vector<double> scales;
    for (Index j = 0; j < size; ++j) {
      scales.push_back(std::pow(10, between(-12, 12)));
      root.push_back(scales[j] * between(0.2, 0.9));
      start.push_back(root[j] * between(0.7, 1.3));
    }
    for (Index i = 0; i < size; ++i) {
      const Saturating& g = saturating[random() % saturating.size()];
      Term sum = 0;
      double at_root = 0;
      for (Index j = 0; j < size; ++j) {
        const double factor = (i == j ? 1 : between(-0.2, 0.2)) / scales[j];
        sum = sum + factor * x(j);
        at_root += factor * root[j];
      }
      if (i == 0) {
        start.push_back(g.value(at_root));
        limit = g.limit;
      }
      rows.push_back(std::pow(10, between(-12, 12)) *
                     (g.term(sum) - (i == 0 ? x(size) : g.value(at_root))));
    }
  }

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }
  Problem with_target(double target) const {
    Problem problem(rows, start);
    problem.state.fixed[size] = 1;
    problem.state.value[size] = target;
    return problem;
  }

  std::mt19937 random;
  Index size;
  std::vector<Term> rows;
  std::vector<double> root, start;
  double limit = 0;
};

const Options brief{.effort = 0.004, .backend = BackendChoice::Cpu};

// Whether the verdict would accept the problem's start, or a point that it refines that to.
bool passes_closer_look(const Problem& problem) {
  const Analysis analysis(problem.system, problem.state);
  const Monitor monitor;
  Workspace work(problem.system, problem.state, analysis.incidence, brief, monitor);
  cpu::CpuBackend cpu(problem.system, 1);
  return Judge(work, cpu)
      .decide(analysis.schedule.rows, analysis.schedule.variables, {.is_near = true})
      .is_root;
}

}  // namespace

TEST_CASE("a closer look takes no pole for a root") {
  CHECK(passes_closer_look({{call(Op::Tan, x(0)) - 1}, {std::atan(1)}}));
  CHECK_FALSE(passes_closer_look({{pow(call(Op::Tan, x(0)), 2) + 1}, {2 * std::atan(1)}}));
  for (const double gap : {3e-16, 1e-15, 1e-14}) {
    CHECK_FALSE(passes_closer_look({{pow(x(0) - 1, -2) + 1}, {1 + gap}}));
    CHECK_FALSE(passes_closer_look({{pow(x(0) - 1, -0.5) + 1}, {1 + gap}}));
  }
}

TEST_CASE("a closer look takes no quotient of rounding errors for a value") {
  const auto with_gap = [](double gap) {
    Problem problem({x(0) - (x(1) - x(2)) / (log(x(1)) - log(x(2)))}, {50, 50 * (1 + gap), 50});
    problem.state.fixed = {0, 1, 1};
    return problem;
  };
  CHECK(passes_closer_look(with_gap(1e-3)));
  for (const double gap : {1e-13, 1e-12}) CHECK_FALSE(passes_closer_look(with_gap(gap)));
}

TEST_CASE("under any scaling, a planted root converges and a target out of reach does not") {
  const unsigned seed = GENERATE(range(0, 100));
  CAPTURE(seed);
  const ScaledSystem system(seed);
  const double reachable = system.start.back();
  Problem planted = system.with_target(reachable);
  require_root(solve(planted, brief), planted, system.root, 1e-9);

  const double way = system.limit - reachable;
  for (const double target : {system.limit, system.limit + 1e-10 * way, system.limit + 0.1 * way}) {
    CAPTURE(target);
    Problem rootless = system.with_target(target);
    CHECK(solve(rootless, brief).status != Status::Converged);
  }

  // The sweep creeps up to the limit, so that the starts of its last rows have tiny residuals.
  std::vector<double> targets;
  for (int k = 0; k < 11; ++k) targets.push_back(system.limit - way * std::pow(0.1, k));
  targets.insert(targets.end(), {system.limit, system.limit + 1e-10 * way});
  const Swept swept(system.with_target(reachable), brief, {system.size}, targets);
  CHECK(swept.statuses[0] == Status::Converged);
  CHECK(swept.statuses[11] != Status::Converged);
  CHECK(swept.statuses[12] != Status::Converged);
}

TEST_CASE("roots that are far out, double, tiny or exactly zero are solved") {
  const auto check = [](const std::vector<Term>& rows, const std::vector<double>& root,
                        double relative) {
    CAPTURE(root);
    Problem problem(rows, {1.5, 0.7});
    require_root(solve(problem), problem, root, relative);
  };
  check({1 / x(0) - 1e-12 * x(1), x(1) - 1 - 1e-12 * x(0)},
        {(std::sqrt(5) - 1) / 2 * 1e12, (std::sqrt(5) + 1) / 2}, 1e-10);
  check({pow(x(0) - x(1), 2), x(0) + x(1) - 2}, {1, 1}, 1e-6);
  check({x(0) * x(1) - 1e-27, x(1) - x(0) - 2}, {5e-28, 2}, 1e-10);
  check({x(0) * (1 + x(1) * x(1)), x(1) + exp(x(0)) - 3}, {0, 2}, 1e-14);
  check({x(0) + 2 * x(1) + pow(x(0), 3), x(1) - x(0) + pow(x(1), 3)}, {0, 0}, 1e-14);
}

TEST_CASE("a refusal names what runs off, and what only nears its target") {
  Problem problem({call(Op::Tanh, x(0) + x(1)) - 1, x(0) - 2 * x(1)}, {1, 1});
  const Report report = solve(problem, brief);
  CHECK(report.status != Status::Converged);
  CHECK_THAT(said(report), mentions("never reach them: e0."));
}

TEST_CASE("a sweep with a component that is absent stays in its tiles") {
  // x2 and x3 are that component's flows, which the others' equations use too.
  Problem problem({x(1) * (1 + x(2) + x(3)) + 0.1 * x(4) - x(0), 3 * x(2) * x(1) - x(3),
                   x(3) * (2 + x(4)) - 7 * x(2), x(4) * x(4) - x(1) - 5 * x(3)},
                  {1, 1, 0.01, 0.01, 1});
  problem.state.fixed[0] = 1;
  std::vector<double> inputs;
  for (int k = 0; k < 80; ++k) inputs.push_back(1.5 + 0.01 * k);
  const Swept swept(problem, brief, {0}, inputs);
  CHECK(std::ranges::count(swept.statuses, Status::Converged) == 80);
  CHECK(swept.solved_alone == 0);
}

TEST_CASE("a sensitivity at a kink is left empty, with a note") {
  Problem problem({x(1) - sqrt(x(0)), x(2) - 2 * x(0)}, {1, 1, 1});
  problem.state.fixed[0] = 1;
  const Swept swept(problem, brief, {0}, {4, 1, 0});
  CHECK(swept.sensitivities[1] == Approx(0.25));
  CHECK(swept.statuses[2] == Status::Converged);
  CHECK(std::isnan(swept.sensitivities[2 * 3 + 1]));
  CHECK_THAT(swept.notes, mentions("e0 has a kink"));
}

TEST_CASE("rounding in a quotient of 0 by 0 is no root") {
  // Balanced streams have equal differences at both ends of an exchanger, whatever the duty.
  const Term hot_end = 380 - x(1), cold_end = x(0) - 290;
  const Term gap = hot_end - cold_end;
  const std::vector<Term> means{gap / log(hot_end / cold_end), gap / (log(hot_end) - log(cold_end)),
                                cold_end * gap / (cold_end * call(Op::Tanh, gap / cold_end))};
  std::mt19937 random(1);
  std::uniform_real_distribution<double> factor(0.4, 2.5);
  for (int trial = 0; trial < 18; ++trial) {
    Problem problem(
        {x(2) - 6000 * means[trial % 3], 3000 * (380 - x(0)) - x(2), 3000 * (x(1) - 290) - x(2)},
        {330 * factor(random), 330 * factor(random), 1e5 * factor(random)});
    const bool is_solved = solve(problem, {.effort = 0.05}).status == Status::Converged;
    CAPTURE(trial, problem.state.value);
    CHECK((!is_solved || problem.state.value[2] == Approx(180000).epsilon(1e-5)));
  }
}

TEST_CASE("a flow so large that rounding hides a feed is no root, by whatever method") {
  const Term first = x(2) * x(0), second = x(2) * x(1);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(0.05, 1.6);
  for (int trial = 0; trial < 40; ++trial) {
    Problem problem({first - 3 * second, x(2) + 1 - first - second, x(0) + x(1) - 1},
                    {share(random), share(random), 10 * share(random)});
    CHECK(solve(problem, {.effort = 0.01}).status != Status::Converged);
  }
}

TEST_CASE("a trace that dwindles until it underflows has its digits for as long as it can") {
  constexpr Index n = 400;
  std::vector<Term> equations;
  for (Index k = 0; k < n; ++k)
    equations.push_back((k == 0 ? Term(1) : x(k - 1)) - 10.1 * x(k) +
                        (k + 1 == n ? Term(0) : x(k + 1)));
  Problem problem(equations, std::vector<double>(n, 0.01));
  std::vector<double> root(270);
  for (size_t k = 0; k < root.size(); ++k) root[k] = std::pow(0.1, k + 1);
  require_root(solve(problem, {.effort = 0}), problem, root);
  CHECK(std::fabs(problem.state.value.back()) < 1e-280);
}

}  // namespace qrcuda::test
