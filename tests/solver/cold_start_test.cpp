#include <algorithm>
#include <numeric>
#include <random>

#include "solver/rescue/partition.hpp"
#include "solver/rescue/sources.hpp"
#include "solver/rescue/strategy.hpp"
#include "solver/rescue/units.hpp"
#include "tests/solver/bench.hpp"

namespace qrcuda::test {
namespace {

constexpr Index stages = 20;

// A counter-current exchanger as a modelling library writes it. Each cell has the two streams'
// enthalpies and temperatures, and the heat that passes. Only that has a sensible start, of 0.
Problem exchanger() {
  const auto hot = [](Index cell) { return cell < 0 ? Term(9e4) : x(5 * cell); };
  const auto cold = [](Index cell) { return cell == stages ? Term(1e4) : x(5 * cell + 1); };
  std::vector<Term> rows;
  std::vector<double> start;
  for (Index cell = 0; cell < stages; ++cell) {
    const Term hot_t = x(5 * cell + 2), cold_t = x(5 * cell + 3), heat = x(5 * cell + 4);
    rows.insert(rows.end(), {hot(cell - 1) - hot(cell) - heat, cold(cell + 1) - cold(cell) + heat,
                             hot(cell) - hot_t * hot_t, cold(cell) - cold_t * cold_t,
                             heat - 0.1 * (hot_t - cold_t) * (hot_t + cold_t)});
    start.insert(start.end(), {1, 1, 1, 1, 0});
  }
  return {rows, start};
}

// Each stage passes its outlet to both neighbours through a chain of copies, and has one balance.
constexpr Index per_stage = 7;
Problem cascade(unsigned seed) {
  std::vector<Term> rows;
  for (Index stage = 0; stage < stages; ++stage) {
    const Index first = per_stage * stage;
    for (Index k = 1; k < per_stage; ++k) rows.push_back(x(first + k) - x(first + k - 1));
    const Term above = stage == 0 ? Term(1) : x(first - 1) + x(first - 2);
    const Term below = stage == stages - 1 ? Term(1) : x(first + 8) + x(first + 9);
    rows.push_back(above + below - 4 * x(first) - x(first + 1) * x(first + 2));
  }
  std::shuffle(rows.begin(), rows.end(), std::mt19937(seed));
  return {rows, std::vector<double>(rows.size(), 1)};
}

double worst_residual(rescue::Block& block, rescue::Vector point) {
  return std::fabs(std::ranges::max(block.evaluate(point), {}, [](double r) { return r * r; }));
}

}  // namespace

TEST_CASE("without its sources, a unit's feeds pass through it unchanged") {
  Bench bench(exchanger());
  rescue::Block& block = bench.block;
  block.sources = rescue::find_sources(block, bench.x);
  REQUIRE(block.sources.size() == stages);
  for (const rescue::Source& source : block.sources) CHECK(block.batch.rows[source.row] % 5 == 4);

  rescue::Vector point = rescue::solve_without_sources(block, bench.x).value_or(bench.x);
  const std::vector<double> feeds{9e4, 1e4, 300, 100, 0};
  for (Index j = 0; j < block.size(); ++j)
    REQUIRE(point[j] == Approx(feeds[block.batch.variables[j] % 5]));

  REQUIRE(rescue::follow({"", rescue::source_homotopy, rescue::StepTest::None}, block, point)
              .is_confirmed());
  // Equal streams keep one difference, which is the feeds' less the heat of all cells but one.
  const double heat = 0.1 * 8e4 / (1 + 0.1 * (stages + 1));
  for (const rescue::Source& source : block.sources)
    CHECK(point[block.batch.columns[source.entry]] == Approx(heat));
}

TEST_CASE("a mesh has neither sources nor units") {
  Bench bench(mesh(12));
  CHECK(rescue::find_sources(bench.block, bench.x).empty());
  CHECK(!rescue::Units(bench.block, bench.x).pass());
}

TEST_CASE(
    "a cascade's stages are found in order, each with its own balance, however it is written") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Bench bench(cascade(seed));
    const Batch& batch = bench.block.batch;
    const rescue::Partition units =
        rescue::find_units(batch, batch.size()).value_or(rescue::Partition{});
    REQUIRE(units.count == stages);
    const bool descends = (units.of_variable[0] == batch.variables[0] / per_stage);
    const auto unit_of = [&](Index variable) {
      return descends ? variable / per_stage : stages - 1 - variable / per_stage;
    };
    for (Index k = 0; k < batch.size(); ++k) {
      REQUIRE(units.of_variable[k] == unit_of(batch.variables[k]));
      REQUIRE(units.of_row[k] == unit_of(batch.system->variables_of(batch.rows[k]).back()));
    }
  }
}

TEST_CASE("passes through the units close in on the root") {
  Bench bench(cascade(1));
  rescue::Units units(bench.block, bench.x);
  double last = worst_residual(bench.block, bench.x);
  for (int pass = 0; pass < 5; ++pass) {
    const double now = worst_residual(bench.block, units.pass().value_or(bench.x));
    REQUIRE(now < 0.7 * last);
    last = now;
  }
}

}  // namespace qrcuda::test
