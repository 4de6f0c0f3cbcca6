#include "tests/backend_checks.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/reference/backend.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {
namespace {

constexpr int most_candidates = 5;

void check_close(std::span<const double> found, std::span<const double> wanted) {
  REQUIRE(found.size() == wanted.size());
  for (size_t k = 0; k < found.size(); ++k) {
    if (std::fabs(found[k] - wanted[k]) <= 1e-12 * (1 + std::fabs(wanted[k]))) continue;
    FAIL("entry " << k << " is " << found[k] << ", not " << wanted[k]);
  }
}

struct Twins {
  Twins(Backend& backend, const WholeBatch& whole)
      : fast(backend.make_evaluator(whole.batch, whole.box, most_candidates)),
        slow(reference::make_backend()->make_evaluator(whole.batch, whole.box, most_candidates)) {
    fast->set_point(whole.point);
    slow->set_point(whole.point);
  }
  RowValues linearize(const Flags& active) const {
    const RowValues found = fast->linearize(active);
    const RowValues wanted = slow->linearize(active);
    check_close(found.point, wanted.point);
    check_close(found.residual, wanted.residual);
    check_close(found.size, wanted.size);
    check_close(found.jacobian, wanted.jacobian);
    return wanted;
  }

  std::unique_ptr<Evaluator> fast, slow;
};

}  // namespace

WholeBatch::WholeBatch(const Problem& problem, bool as_one_block) {
  const Incidence incidence = find_incidence(problem.system, problem.state);
  const Schedule schedule = make_schedule(incidence, match(incidence));
  std::vector<Index> blocks(schedule.block_count());
  std::iota(blocks.begin(), blocks.end(), 0);
  BatchPacker packer(problem.system);
  batch =
      as_one_block ? packer.pack(schedule.rows, schedule.variables) : packer.pack(schedule, blocks);
  for (const Index variable : batch.variables) {
    const bool is_own = !problem.system.is_intermediate(variable);
    point.push_back(is_own ? problem.state.value[variable] : 0);
    if (std::ssize(point) > batch.size()) continue;
    box.lower.push_back(is_own ? problem.state.lower[variable] : -infinity);
    box.upper.push_back(is_own ? problem.state.upper[variable] : infinity);
  }
  box.nominal.assign(batch.size(), 1);
  box.row_nominal.assign(batch.size(), 1);
}

void check_linearization(Backend& backend, const WholeBatch& whole) {
  const Twins twins(backend, whole);
  Flags active(whole.batch.block_count(), 1);
  twins.linearize(active);
  for (size_t block = 0; block < active.size(); block += 3) active[block] = 0;
  twins.linearize(active);
}

void check_searches(Backend& backend, const WholeBatch& whole) {
  const Batch& batch = whole.batch;
  const Twins twins(backend, whole);
  const Flags all(batch.block_count(), 1);
  std::mt19937 random(3);
  std::uniform_real_distribution<> uniform(0, 1);
  std::vector<int> seen(2 + 2 * most_candidates, 0);
  for (int trial = 0; trial < 8; ++trial) {
    const RowValues at = twins.linearize(all);
    std::vector<double> direction(batch.size());
    std::vector<double> weights(batch.size());
    std::vector<StepGoal> goals(batch.block_count(), {0, 1e-3});
    Flags active = all;
    for (Index i = 0; i < batch.size(); ++i) {
      direction[i] = -at.residual[i] * 3 * uniform(random);
      weights[i] = 0.5 + uniform(random);
      goals[batch.block_of[i]].limit += std::pow(weights[i] * at.residual[i], 2);
      active[batch.block_of[i]] = uniform(random) < 0.8 ? 1 : 0;
    }
    const Round round{trial % 3, trial == 7 ? 1 : most_candidates, trial % 2 == 1};
    std::vector<StepChoice> found(batch.block_count(), {-2, 7});
    std::vector<StepChoice> wanted = found;
    twins.fast->set_direction(direction, weights);
    twins.fast->try_steps(active, round, goals, found);
    twins.slow->set_direction(direction, weights);
    twins.slow->try_steps(active, round, goals, wanted);
    for (Index block = 0; block < batch.block_count(); ++block) {
      REQUIRE(found[block].halvings == wanted[block].halvings);
      REQUIRE(found[block].norm == Approx(wanted[block].norm).epsilon(1e-9).margin(1e-20));
      ++seen[found[block].halvings + 2];
    }
  }
  twins.linearize(all);
  // The trials met finished blocks, failed searches, full steps and short ones.
  CHECK(std::ranges::count(seen.begin(), seen.begin() + 5, 0) == 0);
}

Problem search_problem() {
  std::vector<Index> sizes(40, 3);
  sizes.insert(sizes.end(), {131, 2500});
  const Index count = std::accumulate(sizes.begin(), sizes.end(), 0);
  SystemBuilder builder(count + 1);
  const Term known = x(count);
  Index first = 0;
  for (const Index size : sizes) {
    for (Index i = 0; i < size; ++i) {
      const Term own = x(first + i);
      const Term next = x(first + (i + 1) % size);
      const Term inner = x(builder.define((known * call(Op::Sin, next)).expression()));
      const Term outer = x(builder.define((inner * inner).expression()));
      const Term row = i == 100     ? 4 * own - call(Op::Cos, next)
                       : i % 2 == 0 ? 3 * own + outer - (1 + 0.01 * (i % 7))
                                    : log(own + 1) + 2 * own - 0.3 * next;
      builder.add_equation(row.expression());
    }
    first += size;
  }
  std::mt19937 random(4);
  std::vector<double> start(count + 1);
  for (double& value : start) value = std::uniform_real_distribution<>(0, 1)(random);
  Problem problem(std::move(builder).finish(), start);
  problem.state.fixed[count] = 1;
  for (Index v = 0; v < count; v += 4) problem.state.lower[v] = 0;
  for (Index v = 0; v < count; v += 5) problem.state.upper[v] = 1;
  return problem;
}

Problem equal_products() {
  const Term difference = x(2) * x(3) - x(4) * x(5);
  Problem problem({x(0) * difference, x(1) * if_else({Op::Equal, {difference, 0}}, 0, 1)},
                  {1, 1, 0.1, 0.7, 0.7, 0.1});
  std::fill(problem.state.fixed.begin() + 2, problem.state.fixed.end(), 1);
  return problem;
}

void check_equal_products(Backend& backend, const WholeBatch& whole) {
  const Twins twins(backend, whole);
  const RowValues at = twins.fast->linearize({1, 1});
  CHECK(at.residual[0] == 0);
  CHECK(at.residual[1] == 0);
}

}  // namespace qrcuda::test
