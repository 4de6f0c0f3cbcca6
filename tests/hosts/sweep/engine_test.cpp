#include <numeric>
#include <random>

#include "core/system/point.hpp"
#include "kernels/scenarios/elimination.hpp"
#include "solver/parametric/sweeper.hpp"
#include "tests/hosts/sweep/checks.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {
namespace {

void replay(const scenarios::Operations& operations, std::vector<double>& slots) {
  for (size_t depth = 0; depth + 1 < operations.depth_start.size(); ++depth) {
    // A depth's results appear together, as if all its operations ran at once.
    const std::vector<double> before = slots;
    for (int k = operations.depth_start[depth]; k < operations.depth_start[depth + 1]; ++k) {
      const scenarios::Operation operation = operations.list[k];
      double value = before[operation.source];
      for (int t = operation.first_term; t < operation.last_term; ++t) {
        value -= before[operations.terms[t].left] * before[operations.terms[t].right];
      }
      slots[operation.target] =
          operation.factor == scenarios::pivot ? 1 / value : value * before[operation.factor];
    }
  }
}

}  // namespace

TEST_CASE("replayed pivots solve random sparse systems, depth by depth") {
  std::mt19937 random(GENERATE(range(1, 30)));
  const int n = 1 + static_cast<int>(random() % 60);
  std::vector<Index> strong(n);
  std::iota(strong.begin(), strong.end(), 0);
  std::ranges::shuffle(strong, random);
  linear::Matrix a{n, {0}};
  for (int row = 0; row < n; ++row) {
    for (Index column = 0; column < n; ++column) {
      if (column != strong[row] && random() % n >= 2) continue;
      a.columns.push_back(column);
      a.values.push_back(
          std::uniform_real_distribution(column == strong[row] ? 0.5 : -1, 1.0)(random));
    }
    a.row_start.push_back(static_cast<Index>(a.columns.size()));
  }
  const int entries = a.row_start.back();
  const scenarios::Slots at{.residual = entries,
                            .correction = entries + n,
                            .partial = entries + 2 * n,
                            .zero = entries + 3 * n,
                            .one = entries + 3 * n + 1,
                            .count = entries + 3 * n + 2};
  std::vector<int> entry_slots(entries);
  std::iota(entry_slots.begin(), entry_slots.end(), 0);
  const scenarios::Elimination plan =
      scenarios::plan_elimination(
          a, entry_slots, at,
          GENERATE(scenarios::Ordering::LeastWork, scenarios::Ordering::LeastDepth))
          .value();
  std::vector<double> slots = a.values;
  slots.resize(plan.slot_count, 0);
  slots[at.one] = 1;
  for (int row = 0; row < n; ++row) {
    for (Index k = a.row_start[row]; k < a.row_start[row + 1]; ++k)
      slots[at.residual + row] += a.values[k] * a.columns[k];
  }
  replay(by_depth(plan.factor, plan.slot_count), slots);
  replay(by_depth(plan.solve, plan.slot_count), slots);
  for (int column = 0; column < n; ++column)
    CHECK(slots[at.correction + column] == Approx(column).margin(1e-7));
  const auto dense = linear::make_dense_lu(a);
  REQUIRE(dense->factor());
  int sign = plan.order_sign;
  for (const scenarios::Operation& operation : plan.factor.list) {
    if (operation.factor == scenarios::pivot && slots[operation.target] < 0) sign = -sign;
  }
  CHECK(sign == dense->determinant_sign());
}

TEST_CASE("a team eliminates a chain as a tree") {
  constexpr int n = 500;
  linear::Matrix a{n, {0}};
  for (int row = 0; row < n; ++row) {
    for (int column = std::max(row - 1, 0); column < std::min(row + 2, n); ++column) {
      a.columns.push_back(column);
      a.values.push_back(column == row ? 1 : -0.4);
    }
    a.row_start.push_back(static_cast<Index>(a.columns.size()));
  }
  std::vector<int> entry_slots(a.columns.size());
  std::iota(entry_slots.begin(), entry_slots.end(), 0);
  const scenarios::Slots at{.residual = 3 * n,
                            .correction = 4 * n,
                            .partial = 5 * n,
                            .zero = 6 * n,
                            .one = 6 * n + 1,
                            .count = 6 * n + 2};
  const auto depths = [&](scenarios::Ordering ordering) {
    const auto plan = scenarios::plan_elimination(a, entry_slots, at, ordering).value();
    return by_depth(plan.factor, plan.slot_count).depth_start.size();
  };
  CHECK(8 * depths(scenarios::Ordering::LeastDepth) < depths(scenarios::Ordering::LeastWork));
}

TEST_CASE("the short search finds the roots that no path reaches") {
  // x1 has an S-shaped curve, which Newton cannot jump along, and x2 has no root for x0 near 0.
  const Term coupled = 1e-3 * (x(2) - x(3));
  const Problem problem({x(1) * x(1) * x(1) - 2 * x(1) + coupled - x(0),
                         x(3) - x(2) * (1 + 1e-3 * x(1) * x(1)), x(2) * x(3) + 0.8 - x(0) * x(0)},
                        {-3, -2, 3, 3});
  std::vector<double> inputs;
  for (int k = 0; k < 120; ++k) inputs.push_back(-3 + 0.05 * k);
  if (GENERATE(false, true)) std::ranges::shuffle(inputs, std::mt19937(1));
  State state = problem.state;
  state.fixed[0] = 1;
  std::vector<Status> statuses(inputs.size());
  std::vector<Route> routes(inputs.size());
  std::vector<double> outputs(inputs.size());
  Solver solver(problem.system, problem);
  parametric::Sweeper sweeper(problem.system, problem, solver, {state, {}, {}, {0}, {1}});
  sweeper.solve({inputs, statuses, outputs, {}, routes});
  for (size_t k = 0; k < inputs.size(); ++k) {
    INFO(inputs[k]);
    CHECK((statuses[k] == Status::Converged) == (inputs[k] * inputs[k] > 0.8));
    CHECK(routes[k].has_path() == (inputs[k] < -std::sqrt(0.8)));
  }
}

TEST_CASE("a sweep on the CPU agrees with single solves") {
  check_sweep_against_single_solves({.threads = GENERATE(1, 3), .backend = BackendChoice::Cpu});
}

TEST_CASE("rows that share factors have the roots of their own paths") {
  check_sweep_with_shared_factors({.threads = GENERATE(1, 3), .backend = BackendChoice::Cpu});
}

TEST_CASE("later chunks use the regions of earlier ones, until a path goes round a fold") {
  // The fold is where x0 + x1 = 0.385, which only the last chunk passes.
  Problem problem({pow(x(2), 3) - x(2) - x(0) - x(1)}, {-1, 0, -1.3});
  problem.state.fixed[0] = problem.state.fixed[1] = 1;
  constexpr size_t chunk = 4000, rows = 4 * chunk;
  std::mt19937 random(GENERATE(1, 2));
  std::vector<double> inputs;
  for (size_t row = 0; row < rows; ++row) {
    const double highest = row < 3 * chunk ? -0.5 : 0.5;
    inputs.push_back(std::uniform_real_distribution(-3.0, highest)(random));
    inputs.push_back(std::uniform_real_distribution(-0.2, 0.2)(random));
  }
  const Swept swept(problem, {.threads = 1}, {0, 1}, inputs, chunk, false);
  size_t wrong = 0;
  for (size_t row = 0; row < rows; ++row) {
    const double load = inputs[2 * row] + inputs[2 * row + 1], root = swept.outputs[3 * row + 2];
    const bool is_beyond = load > 2 / std::sqrt(27.0);
    const bool is_on_branch = is_beyond ? root > 1 : root < -1 / std::sqrt(3.0);
    const bool holds = std::fabs(root * root * root - root - load) < 1e-13;
    wrong += holds && is_on_branch && swept.routes[row].folds == (is_beyond ? 2 : 0) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("an atlas sorts rows into its regions, and leaves out those that lie in none") {
  using parametric::Region;
  const auto region = [](double low, double high, double weight, double margin) {
    const double centre = (low + high) / 2;
    return Region{{{low, high, centre, weight}, {0, 1, 0.5, weight}}, margin, nullptr, {}, 1};
  };
  parametric::Atlas atlas({region(2, 3, 0, 0.125), region(0, 1, 0, 0), region(4, 5, 2, 0)});
  const std::vector<double> inputs{0.5, 0.5, 1.1, 0.5, 1.9, 1.1, 4.5,
                                   0.9, 4.1, 0.1, 2.5, 1.2, 1,   1};
  std::vector<int> rows{0, 1, 2, 3, 4, 5, 6};
  std::vector<std::vector<int>> sorted;
  for (const parametric::Flock& flock : atlas.sort(rows, inputs))
    sorted.emplace_back(flock.rows.begin(), flock.rows.end());
  CHECK(sorted == std::vector<std::vector<int>>{{0, 6}, {2}, {3}});
  CHECK(rows == std::vector{1, 5, 4});
}

TEST_CASE("valves open and shut within tiles") {
  check_sweep_with_valves({.backend = BackendChoice::Cpu});
}

TEST_CASE("an idle flow keeps its rows within tiles") {
  check_sweep_of_balanced_bridge({.backend = BackendChoice::Cpu});
}

TEST_CASE("hard scenarios leave their tile without spoiling it") {
  check_sweep_with_hard_scenarios({.backend = BackendChoice::Cpu});
}

TEST_CASE("a fine sweep, which has few anchors, follows a kink and a jump") {
  const Term wanted = exp(call(Op::Abs, x(0) - 0.3)) + if_else(x(0) > 0.7, 1, 0);
  Problem problem({x(1) * x(2) - wanted, x(1) - x(2)}, {0, 1, 1});
  problem.state.fixed[0] = 1;
  std::vector<double> inputs(5000);
  for (size_t k = 0; k < inputs.size(); ++k) inputs[k] = double(k) / 4999;
  std::vector<Status> statuses(inputs.size());
  std::vector<Route> routes(inputs.size());
  std::vector<double> outputs(inputs.size());
  Solver solver(problem.system, problem);
  parametric::Sweeper sweeper(problem.system, problem, solver,
                              {problem.state, {.threads = GENERATE(1, 2)}, {}, {0}, {1}});
  sweeper.solve({inputs, statuses, outputs, {}, routes});
  CHECK(std::ranges::count(statuses, Status::Converged) == std::ssize(inputs));
  double worst = 0;
  for (size_t k = 0; k < inputs.size(); ++k) {
    const double root = std::sqrt(std::exp(std::fabs(inputs[k] - 0.3)) + (inputs[k] > 0.7 ? 1 : 0));
    worst = worse(worst, std::fabs(outputs[k] - root));
  }
  CHECK(worst < 1e-10);
}

TEST_CASE("a sweep finds trace amounts to full precision, and starts without a base solution") {
  Problem problem({x(1) * (1 + x(1)) - exp(0 - x(0)), x(2) * x(2) - (x(0) - 5), x(3) - 7},
                  {0, 1, 1, 1});
  problem.state.fixed[0] = 1;
  problem.state.lower = {0, 0, 0, 0};
  std::vector<double> inputs(200);
  std::iota(inputs.begin(), inputs.end(), 4);
  std::vector<Status> statuses(inputs.size());
  std::vector<Route> routes(inputs.size());
  std::vector<double> outputs(2 * inputs.size());
  Solver solver(problem.system, problem);
  parametric::Sweeper sweeper(problem.system, problem, solver,
                              {problem.state, {}, {}, {0}, {1, 3}});
  sweeper.solve({inputs, statuses, outputs, {}, routes});
  CHECK(statuses[0] != Status::Converged);
  for (size_t k = 2; k < 36; ++k) {
    const double product = std::exp(-inputs[k]);
    REQUIRE(statuses[k] == Status::Converged);
    CHECK(outputs[2 * k] == Approx(2 * product / (1 + std::sqrt(1 + 4 * product))).epsilon(1e-7));
    CHECK(outputs[2 * k + 1] == 7);
  }
}

TEST_CASE("the final check's fast evaluator agrees with the plain one") {
  const Problem problem = every_operator(37);
  std::vector<double> values = problem.state.value;
  for (size_t v = 0; v < values.size(); v += 7) values[v] *= v % 2 == 0 ? -3 : 1e200;
  const reference::SystemPoint point(problem.system, values);
  reference::RowEvaluator plain;
  reference::FormEvaluator fast;
  for (const Form& form : problem.system.forms) {
    std::vector<Index> instances(std::min<size_t>(form.rows.size(), fast.most_rows));
    std::iota(instances.begin(), instances.end(), 0);
    const std::span<const reference::Sized> got = fast.values(form, instances, point.columns());
    for (const Index k : instances) {
      const reference::Sized wanted = point.row(form.rows[k], plain);
      REQUIRE(std::isnan(got[k].value) == std::isnan(wanted.value));
      if (std::isnan(wanted.value) || std::isinf(wanted.size)) continue;
      REQUIRE(got[k].value == Approx(wanted.value).margin(1e-14 * wanted.size).epsilon(0));
      REQUIRE(got[k].size == Approx(wanted.size).epsilon(1e-14));
    }
  }
}

}  // namespace qrcuda::test
