#include "core/system/table.hpp"

#include <algorithm>

#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {

TEST_CASE("a table passes through its points, and its slopes are those of its values") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Table table = random_table(seed, 1 + seed % 2, seed % 4 > 1);
    const Tables tables({random_table(99, 2, true), table});
    const double* value = table.values.data();
    for (const double a : table.first_knots) {
      for (const double b : table.second_knots) REQUIRE(tables.look_up(1, a, b) == *value++);
    }
    constexpr double h = 1e-6;
    for (double a = -1.03; a < 12; a += 0.71) {
      const double b = 0.6 * a;
      const auto slope = [&](double da, double db) {
        return (tables.look_up(1, a + da, b + db) - tables.look_up(1, a - da, b - db)) / (2 * h);
      };
      CHECK(tables.look_up(1, a, b, interpolation::FirstSlope) == Approx(slope(h, 0)).margin(1e-6));
      CHECK(tables.look_up(1, a, b, interpolation::SecondSlope) ==
            Approx(slope(0, h)).margin(1e-6));
      CHECK(tables.look_up(1, a, b, interpolation::Magnitude) >=
            std::fabs(tables.look_up(1, a, b)));
    }
    CHECK(std::isnan(tables.look_up(1, infinity, 0)));
  }
}

TEST_CASE("a cubic table is monotone between its points") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Table table = random_table(seed, 1, true);
    const Tables tables({table});
    for (size_t k = 0; k + 1 < table.values.size(); ++k) {
      const double rise = table.values[k + 1] - table.values[k];
      for (double t = 0.01; t < 1; t += 0.07) {
        const double a = std::lerp(table.first_knots[k], table.first_knots[k + 1], t);
        const double slope = tables.look_up(0, a, 0, interpolation::FirstSlope);
        REQUIRE((rise == 0 ? std::fabs(slope) < 1e-14 : slope * rise > 0));
      }
    }
  }
}

TEST_CASE("a cubic table has the values of SciPy's PchipInterpolator") {
  const Tables tables({{{0, 1, 3, 4, 7}, {0}, {50, 48, 42, 44, 10}, true}});
  CHECK(tables.look_up(0, 0.5, 0) == Approx(49.08514492753623).epsilon(1e-14));
  CHECK(tables.look_up(0, 2, 0) == Approx(44.41304347826087).epsilon(1e-14));
  CHECK(tables.look_up(0, 6, 0) == Approx(28.296296296296294).epsilon(1e-14));
}

TEST_CASE("both kinds of table reproduce a bilinear function, also beyond their knots") {
  Table table = random_table(3, 2, GENERATE(false, true));
  const auto f = [](double a, double b) { return 1 + 2 * a - b + 0.5 * a * b; };
  table.values.clear();
  for (const double a : table.first_knots) {
    for (const double b : table.second_knots) table.values.push_back(f(a, b));
  }
  const Tables tables({table});
  for (double a = -2; a < 15; a += 0.9)
    CHECK(tables.look_up(0, a, 7 - 0.6 * a) == Approx(f(a, 7 - 0.6 * a)).margin(1e-11));
}

TEST_CASE("equal tables are kept once, and a faulty one is refused") {
  SystemBuilder builder(0);
  CHECK(builder.add_table(random_table(1, 1, false)) == 0);
  CHECK(builder.add_table(random_table(1, 1, true)) == 1);
  CHECK(builder.add_table(random_table(1, 1, false)) == 0);
  CHECK_THROWS_WITH(builder.add_table({{0, 2, 2}, {0}, {1, 2, 3}}), mentions("2 is followed by 2"));
  CHECK_THROWS_WITH(builder.add_table({{0}, {0}, {1}}), mentions("two points"));
  CHECK_THROWS_WITH(builder.add_table({{0, 1}, {0}, {1}}), mentions("1 values for 2 points"));
  CHECK_THROWS_WITH(builder.add_table({{0, 1}, {0}, {1, infinity}}), mentions("not finite"));
}

}  // namespace qrcuda::test
