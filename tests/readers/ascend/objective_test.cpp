#include "core/system/point.hpp"
#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

double value_of_objective(Model& model) {
  return reference::SystemPoint(model.system(),
                                model.state().value)[model.objective().value().variable];
}

TEST_CASE("an objective is an intermediate of the system") {
  Script script(model("x IS_A factor; x = 3; gain: MAXIMIZE 10 - x^2;"));
  CHECK(script.model().objective().value().name == "gain");
  CHECK(script.model().objective().value().is_maximized);
  CHECK(value_of_objective(script.model()) == Approx(1));
}

TEST_CASE("of the objectives of like parts, one may be in use") {
  const std::string text = "MODEL part; x IS_A factor; cost: MINIMIZE 2*x; END part;" +
                           model("a, b IS_A part; a.x = 1; b.x = 4;");
  CHECK_THROWS_WITH(Script(text).model().objective(), Catch::Contains("a.cost and b.cost"));
  Script script(text, "a.cost.included := FALSE; SOLVE");
  CHECK_FALSE(script.model().objective().value().is_maximized);
  CHECK(value_of_objective(script.model()) == Approx(8));
}

TEST_CASE("a WHEN chooses among objectives") {
  Script script(
      model("x IS_A factor; x = 3; is_low IS_A boolean; low: MINIMIZE x; high: MAXIMIZE "
            "x; WHEN (is_low) CASE TRUE: USE low; OTHERWISE: USE high; END WHEN;",
            "is_low := FALSE;"));
  CHECK(script.model().objective().value().name == "high");
}

TEST_CASE("an undefined objective does not spoil a solve") {
  Script script(model("x, y IS_A factor; x + y^3 = -9; x - y = 1; MINIMIZE ln(x) + 1/(x - x);"));
  CHECK(script.report.status == Status::Converged);
  CHECK(script["y"] == Approx(-2));
}

}  // namespace
}  // namespace qrcuda::test
