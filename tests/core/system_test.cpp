#include <algorithm>
#include <numeric>
#include <random>

#include "core/system/point.hpp"
#include "core/system/structure/schedule.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {
namespace {

double residual_of(const Problem& problem, Index row) {
  reference::RowEvaluator evaluator;
  return reference::SystemPoint(problem.system, problem.state.value).row(row, evaluator).value;
}

size_t matched(const Matching& matching) {
  return matching.size() - std::ranges::count(matching, -1);
}

}  // namespace

TEST_CASE("equations of one shape share a form, whatever their constants and variables") {
  const Problem problem({2 * x(0) + 7 * pow(x(1), 2) + 2, 3 * x(2) + 7 * pow(x(0), 2) + 3,
                         2 * x(0) + 7 * pow(x(1), 3) + 2, 2 * x(0) + 7 * pow(x(0), 2) + 2},
                        {1, 2, 3});
  REQUIRE(problem.system.forms.size() == 3);
  const Form& form = problem.system.forms[0];
  CHECK(form.rows == std::vector<Index>{0, 1});
  CHECK(form.shared == std::vector<double>{7});
  CHECK(form.constants == std::vector<double>{2, 3});  // Two equal columns became one.
  CHECK(residual_of(problem, 1) == 19);
  CHECK(residual_of(problem, 3) == 11);
}

TEST_CASE("a pattern may be bound to the same variable twice") {
  SystemBuilder builder(2);
  const Pattern pattern = builder.prepare((x(0) * x(1) - 1).expression());
  builder.prepare(exp(x(0)).expression());
  builder.add_equation(pattern, std::vector<Index>{1, 0});
  builder.add_equation(pattern, std::vector<Index>{1, 1});
  const Problem problem(std::move(builder).finish(), {2, 3});
  CHECK(problem.system.forms.size() == 2);
  CHECK(problem.system.variables_of(1).size() == 1);
  CHECK(residual_of(problem, 0) == 5);
  CHECK(residual_of(problem, 1) == 8);
}

TEST_CASE("long sums and deep chains are cut into a few forms") {
  const bool as_chain = GENERATE(false, true);
  constexpr Index count = 50'001;
  Expression sum;
  for (Index k = 0; k < count; ++k) {
    sum.variable(k);
    if (as_chain && k > 0) sum.apply(Op::Add);
  }
  if (!as_chain) sum.sum(count);
  SystemBuilder builder(count);
  builder.add_equation(sum);
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0);
  const Problem problem(std::move(builder).finish(), values);
  CHECK(problem.system.forms.size() <= 6);
  CHECK(residual_of(problem, 0) == 50'000.0 * count / 2);
}

TEST_CASE("intermediates computed form by form, on any threads, are those computed in turn") {
  constexpr Index variables = 50, count = 20'000;
  std::mt19937 random(GENERATE(1, 2));
  SystemBuilder builder(variables);
  for (Index k = 0; k < count; ++k) {
    const Term a = x(Index(random() % (variables + k / 50))), b = x(Index(random() % variables));
    builder.define((k % 3 == 0   ? log(a) + b
                    : k % 3 == 1 ? a * b - 0.3
                                 : a / (1 + b * b))
                       .expression());
  }
  const System system = std::move(builder).finish();
  std::vector<double> values(variables);
  for (double& value : values) value = std::uniform_real_distribution(0.1, 2.0)(random);
  const reference::SystemPoint quick(system, values, GENERATE(1, 3));
  reference::SystemPoint plain = quick;
  std::vector<Index> all(count);
  std::iota(all.begin(), all.end(), 0);
  plain.move({}, {}, all);
  Index differing = 0, undefined = 0;
  for (Index v = variables; v < system.column_count(); ++v) {
    undefined += std::isnan(plain[v]) ? 1 : 0;
    differing += quick[v] == plain[v] || (std::isnan(quick[v]) && std::isnan(plain[v])) ? 0 : 1;
  }
  CHECK(differing == 0);
  CHECK((undefined > 0 && undefined < count / 2));
}

TEST_CASE("each block needs only earlier levels, and the one just before") {
  const Planted planted = planted_root({1, 5, 1, 60, 2, 1, 1, 9}, GENERATE(1, 2, 3));
  const System& system = planted.problem.system;
  const Incidence incidence = find_incidence(system, planted.problem.state);
  const Schedule schedule = make_schedule(incidence, match(incidence));
  CHECK(schedule.rows.size() == system.rows.size());
  std::vector<Index> level_of(system.column_count(), -1);
  for (Index level = 0; level < schedule.level_count(); ++level) {
    for (Index b = schedule.level_start[level]; b < schedule.level_start[level + 1]; ++b) {
      const auto own = schedule.variables_of(b);
      Index latest = -1;
      for (const Index row : schedule.rows_of(b)) {
        for (const Index v : system.variables_of(row)) {
          const bool is_fixed = !system.is_intermediate(v) && planted.problem.state.fixed[v] != 0;
          if (is_fixed || std::ranges::count(own, v) > 0) continue;
          REQUIRE(level_of[v] >= 0);
          latest = std::max(latest, level_of[v]);
        }
      }
      CHECK(latest == level - 1);
      for (const Index v : own) level_of[v] = level;
    }
  }
}

TEST_CASE("completing a matching gives as many pairs as BTF finds") {
  std::mt19937 random(GENERATE(range(0, 30)));
  const auto rows = static_cast<Index>(1 + random() % 60);
  const auto columns = static_cast<Index>(1 + random() % 60);
  std::vector<Index> start{0};
  std::vector<Index> entries;
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column) {
      if (random() % columns < 2) entries.push_back(column);
    }
    start.push_back(static_cast<Index>(entries.size()));
  }
  Matching matching(rows, -1);
  complete(matching, start, entries, columns);
  CHECK(matched(matching) == matched(match(start, entries, columns)));
  CHECK(matched(invert(matching, columns)) == matched(matching));
  for (Index row = 0; row < rows; ++row) {
    if (matching[row] < 0) continue;
    CHECK(std::count(entries.begin() + start[row], entries.begin() + start[row + 1],
                     matching[row]) == 1);
  }
}

TEST_CASE("the over- and under-determined parts leave out what is sound") {
  const Problem problem({x(0) - 1, x(0) - 2, x(1) + x(2) - x(3), x(3) - 4}, {0, 0, 0, 0});
  const Incidence incidence = find_incidence(problem.system, problem.state);
  auto [over, under] = find_imbalance(incidence, match(incidence));
  std::ranges::sort(over.rows);
  std::ranges::sort(under.variables);
  CHECK(over.rows == std::vector<Index>{0, 1});
  CHECK(over.variables == std::vector<Index>{0});
  CHECK(under.rows == std::vector<Index>{2});
  CHECK(under.variables == std::vector<Index>{1, 2});
}

}  // namespace qrcuda::test
