#include "tests/hosts/sweep/checks.hpp"

#include <numeric>
#include <random>
#include <set>

#include "solver/parametric/sweeper.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {
namespace {

// x0 and x1 are the inputs. A ring of 40 feeds a long sum; the last two depend on neither.
Problem ring_with_inputs() {
  constexpr Index ring = 40, first = 2, total = first + ring, apart = total + 1;
  SystemBuilder builder(apart + 2);
  const Term of_inputs = x(builder.define((exp(x(0) / 4) * x(1)).expression()));
  const Term of_unknowns = x(builder.define((x(first) * x(first + 1) + of_inputs).expression()));
  std::vector<Term> terms;
  for (Index k = 0; k < ring; ++k) {
    const Term own = x(first + k);
    const Term next = x(first + (k + 1) % ring);
    builder.add_equation(
        (4 * own + pow(own, 3) - next - x(apart) * (k % 3) - x(0) - 0.1 * of_unknowns)
            .expression());
    terms.push_back(own * own);
  }
  builder.add_equation((log(x(total)) - Term(Op::Sum, terms) / (50 * x(1))).expression());
  builder.add_equation((x(apart) * x(apart + 1) - 2).expression());
  builder.add_equation((x(apart) + 1 - x(apart + 1)).expression());
  Problem problem(std::move(builder).finish(), std::vector<double>(apart + 2, 1.2));
  problem.state.fixed[0] = problem.state.fixed[1] = 1;
  return problem;
}

std::vector<double> solved_at(Problem problem, double first, double second) {
  problem.state.value[0] = first;
  problem.state.value[1] = second;
  REQUIRE(solve(problem, {.backend = BackendChoice::Cpu}).status == Status::Converged);
  return problem.state.value;
}

constexpr Index mesh_side = 9, mesh_size = mesh_side * mesh_side;

// The first variables are the nodes' sources, and the last is fed by the first of those alone: it
// has a fold at 1.385. The one before it is a 0 that is lost in rounding.
Problem mesh_with_sources() {
  SystemBuilder builder(2 * mesh_size + 2);
  const auto node = [](Index k) { return x(mesh_size + (k + mesh_size) % mesh_size); };
  for (Index k = 0; k < mesh_size; ++k) {
    const Term around = node(k - 1) + node(k + 1) + node(k - mesh_side) + node(k + mesh_side);
    builder.add_equation((5 * node(k) + 0.1 * exp(node(k)) - around - x(k)).expression());
  }
  const Term zero = x(2 * mesh_size), folded = x(2 * mesh_size + 1);
  builder.add_equation((zero + pow(node(0) + 1, 2) - node(0) * (node(0) + 2) - 1).expression());
  builder.add_equation((pow(folded, 3) - folded - (x(0) - 1)).expression());
  Problem problem(std::move(builder).finish(), std::vector<double>(2 * mesh_size + 2, 1));
  std::fill_n(problem.state.fixed.begin(), mesh_size, 1);
  problem.state.value.back() = -1;
  return problem;
}

// Solving again from the base case follows the same path.
void check_against_solving_again(Problem base, const Swept& swept, size_t row, size_t input_count) {
  Solver solver(base.system, base);
  REQUIRE(solver.solve(base.state, {}).status == Status::Converged);
  const auto found = std::span(swept.outputs).subspan(row * swept.width, swept.width);
  std::copy_n(found.begin(), input_count, base.state.value.begin());
  const Report report = solver.solve(base.state, {});
  CAPTURE(row);
  REQUIRE(swept.statuses[row] == Status::Converged);
  CHECK(swept.routes[row].folds == report.route.folds);
  for (size_t v = 0; v < swept.width; ++v)
    REQUIRE(found[v] == Approx(base.state.value[v]).epsilon(1e-12).margin(1e-12));
}

}  // namespace

Swept::Swept(const Problem& problem, const Options& options, const std::vector<Index>& varied,
             const std::vector<double>& inputs, size_t chunk, bool has_sensitivities)
    : width(problem.system.variable_count),
      statuses(inputs.size() / varied.size()),
      routes(statuses.size()),
      outputs(statuses.size() * width),
      sensitivities(has_sensitivities ? outputs.size() * varied.size() : 0) {
  std::vector<Index> all(width);
  std::iota(all.begin(), all.end(), 0);
  Solver solver(problem.system, problem);
  parametric::Sweeper sweeper(
      problem.system, problem, solver,
      {problem.state, options, {}, varied, all, has_sensitivities, 0, std::ssize(statuses)});
  const parametric::Scenarios scenarios{inputs, statuses, outputs, sensitivities, routes};
  for (size_t first = 0; first < statuses.size(); first += chunk) {
    sweeper.solve(scenarios.part(first, std::min(chunk, statuses.size() - first)));
  }
  work = sweeper.work();
  solved_alone = sweeper.solved_alone();
  for (const std::string& note : sweeper.notes()) notes += note;
  CHECK(sweeper.is_on_gpu() == (options.backend == BackendChoice::Cuda));
}

void check_sweep_against_single_solves(const Options& options) {
  const Problem problem = ring_with_inputs();
  std::mt19937 random(7);
  std::vector<double> inputs(size_t{2} * 70);
  for (double& input : inputs) input = std::uniform_real_distribution(0.5, 3.0)(random);
  const Swept swept(problem, options, {0, 1}, inputs);
  CHECK(swept.solved_alone == 0);
  for (size_t k = 0; k < swept.statuses.size(); ++k) {
    REQUIRE(swept.statuses[k] == Status::Converged);
    const std::vector<double> wanted = solved_at(problem, inputs[2 * k], inputs[2 * k + 1]);
    for (size_t v = 0; v < swept.width; ++v)
      REQUIRE(swept.outputs[k * swept.width + v] == Approx(wanted[v]).epsilon(1e-9));
    for (int input = 0; input < 2 && k % 10 == 0; ++input) {
      const auto shifted = [&](double by) {
        return solved_at(problem, inputs[2 * k] + (input == 0 ? by : 0),
                         inputs[2 * k + 1] + (input == 1 ? by : 0));
      };
      const std::vector<double> above = shifted(1e-5);
      const std::vector<double> below = shifted(-1e-5);
      for (size_t v = 0; v < swept.width; ++v) {
        REQUIRE(swept.sensitivities[(k * swept.width + v) * 2 + input] ==
                Approx((above[v] - below[v]) / 2e-5).margin(1e-7));
      }
    }
  }
}

void check_sweep_with_shared_factors(const Options& options) {
  constexpr size_t rows = 64, beyond_fold = 40, line_rows = 512;
  const Problem problem = mesh_with_sources();
  std::vector<Index> sources(mesh_size);
  std::iota(sources.begin(), sources.end(), 0);
  std::mt19937 random(3);
  std::vector<double> inputs(rows * mesh_size);
  for (double& input : inputs) input = std::uniform_real_distribution(0.97, 1.03)(random);
  CHECK(Swept(problem, options, sources, inputs, rows, false).work.factorizations < 4);
  inputs[beyond_fold * mesh_size] = 1.5;
  const Swept cloud(problem, options, sources, inputs, rows, false);
  CHECK(cloud.routes[beyond_fold].folds == 2);
  for (size_t row = 0; row < rows; row += 4)
    check_against_solving_again(problem, cloud, row, mesh_size);
  inputs.resize(line_rows);
  for (size_t row = 0; row < line_rows; ++row) inputs[row] = 1 + 1e-4 * double(row);
  const Swept line(problem, options, {0}, inputs, line_rows, false);
  CHECK(line.work.factorizations < std::int64_t{line_rows} / 2);
  for (size_t row = 0; row < line_rows; row += 51)
    check_against_solving_again(problem, line, row, 1);
}

void check_sweep_with_valves(const Options& options) {
  auto [problem, valves] = pipes_with_valves(9, 1);
  REQUIRE(Solver(problem.system, problem).solve(problem.state, {}, {}).status == Status::Converged);
  std::vector<double> demands(120);
  for (size_t k = 0; k < demands.size(); ++k) demands[k] = 0.4 + 0.012 * double(k);
  const Swept swept(problem, options, {0}, demands, demands.size(), false);
  CHECK(swept.statuses == std::vector(demands.size(), Status::Converged));
  CHECK(swept.solved_alone <= 3);
  std::set<std::vector<bool>> patterns;
  for (size_t k = 0; k < demands.size(); k += 7) {
    State alone = problem.state;
    alone.value[0] = demands[k];
    REQUIRE(Solver(problem.system, problem).solve(alone, {}, {}).status == Status::Converged);
    const double* row = &swept.outputs[k * swept.width];
    CHECK_THAT(std::vector(row, row + swept.width), Catch::Approx(alone.value).margin(1e-9));
    CHECK(swept.routes[k].folds == 0);
    std::vector<bool> shut;
    for (const auto& [flow, held_back] : valves) {
      CHECK(std::min(row[flow], row[held_back]) == 0);
      shut.push_back(row[flow] == 0);
    }
    patterns.insert(shut);
  }
  CHECK(patterns.size() > 1);
}

void check_sweep_of_balanced_bridge(const Options& options) {
  const Term supply = x(0), left = x(1), right = x(2);
  Problem problem({(supply - left) / 0.3 - left / 0.7 - 0.1 * left * left - x(3),
                   (supply - right) / 0.9 + x(5) / 3 - right / 2.1 - 0.1 * right * right / 3,
                   x(3) - (left - right) / 1.1, x(4) - x(3) * left, x(5) - x(4)},
                  {1.3, 0.5, 0.5, 0.5, 0.5, 0.5});
  problem.state.fixed[0] = 1;
  std::vector<double> supplies(300);
  for (size_t k = 0; k < supplies.size(); ++k) supplies[k] = 1 + 0.007 * double(k);
  REQUIRE(Solver(problem.system, problem).solve(problem.state, {}, {}).status == Status::Converged);
  const Swept swept(problem, options, {0}, supplies, supplies.size(), false);
  CHECK(swept.statuses == std::vector(supplies.size(), Status::Converged));
  CHECK(swept.solved_alone <= 3);
  for (size_t k = 0; k < supplies.size(); ++k) {
    const double slope = 1 / 0.3 + 1 / 0.7, *row = &swept.outputs[k * swept.width];
    const double root = (std::sqrt(slope * slope + 0.4 * supplies[k] / 0.3) - slope) / 0.2;
    CHECK_THAT(std::vector(row + 1, row + 6),
               Catch::Approx(std::vector{root, root, 0.0, 0.0, 0.0}).epsilon(1e-12).margin(1e-14));
  }
}

void check_sweep_with_hard_scenarios(const Options& options) {
  // At the base case x0 = 1 the pivots are on the diagonal, which vanishes at x0 = 0.
  SystemBuilder builder(4);
  builder.add_equation((x(0) * x(1) + 0.01 * x(2) - 1).expression());
  builder.add_equation((0.01 * x(1) + x(0) * x(2) - 2).expression());
  builder.add_equation((x(3) * x(3) - (x(0) + 2)).expression());
  builder.make_inequality(builder.add_equation(x(3).expression()), -infinity, 3);
  Problem problem(std::move(builder).finish(), {1, 1, 1, 1});
  problem.state.fixed[0] = 1;
  problem.state.lower[3] = 0;
  const std::vector<double> inputs{1.1, 0.9, 0, 1.2, -3, 1.3, 8, 0.8, 0.7, 1.4, 1.5, 1.6};
  const Swept swept(problem, options, {0}, inputs);
  CHECK(swept.solved_alone == 3);
  for (size_t k = 0; k < inputs.size(); ++k) {
    const double p = inputs[k];
    const double* results = &swept.outputs[4 * k];
    CAPTURE(p);
    if (p == -3 || p == 8) {
      CHECK(swept.statuses[k] == (p == 8 ? Status::Infeasible : Status::Stalled));
      CHECK(std::isnan(results[1]));
      continue;
    }
    REQUIRE(swept.statuses[k] == Status::Converged);
    CHECK(results[1] == Approx((p - 0.02) / (p * p - 1e-4)).epsilon(1e-10));
    CHECK(swept.sensitivities[4 * k + 3] == Approx(0.5 / std::sqrt(p + 2)).epsilon(1e-9));
  }
  CHECK_THAT(swept.notes,
             mentions("With x0 = -3: e2 was not solved") && mentions("inequalities are violated"));
}

}  // namespace qrcuda::test
