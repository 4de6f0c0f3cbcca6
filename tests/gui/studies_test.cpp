#include "tests/catch.hpp"
#include "tests/gui/driver.hpp"

namespace qrcuda::test {
namespace {

double value_in(Driver& user, const std::string& name) {
  return user.document.snapshot->state.value[user.document.outline->find_variable(name)];
}

TEST_CASE("a model is fitted, optimised and sampled, and the first two can be undone") {
  Driver user;
  user.open(models / "series.a4c");
  user.turn_to("Fit");
  user.type("fit estimate", "k*, E1=10:100, E2");
  user.enter("fit data", "series.csv");
  CHECK_THAT(user.text_of("fit result"), mentions("19 degrees of freedom"));
  CHECK(value_in(user, "E1") == Approx(62689.9));
  CHECK(user.document.is_solved());
  CHECK(user.find<gui::ChartView>("fit chart").figure().size() == 2);

  user.turn_to("Design");
  user.choose("design sense", "Maximise");
  user.type("design objective", "B");
  user.type("design decisions", "T=40 degC:120 degC, tau=1:60");
  user.enter("design limits", "A<=0.15");
  CHECK_THAT(user.text_of("design result"), mentions("optimal: 2 decisions"));
  user.wait_until([&] { return user.text_of("design rows").find("1.148") != std::string::npos; });
  CHECK(value_in(user, "T") == Approx(344.28924));
  CHECK(user.document.is_solved());

  user.turn_to("Uncertainty");
  user.type("uncertainty inputs", "T=normal(344.29, 0.5), k1=normal(0.3486, 1%)");
  user.type("uncertainty correlations", "T,k1=0.1");
  user.enter("uncertainty outputs", "A");
  CHECK_THAT(user.text_of("uncertainty result"), mentions("10000 of 10000 samples"));
  CHECK(user.find<gui::ChartView>("uncertainty chart").figure().at(1).y.categories.back() == "T");

  user.document.undo();
  user.wait();
  CHECK(value_in(user, "T") == 350);
  user.document.undo();
  user.wait();
  CHECK(value_in(user, "E1") == 50e3);
}

TEST_CASE("a study that fails says why, and changes nothing") {
  Driver user;
  user.open(models / "series.a4c");
  user.turn_to("Design");
  user.type("design objective", "C");
  user.type("design decisions", "tau=1:2");
  user.enter("design limits", "A<=0.01");
  CHECK_THAT(user.text_of("design result"), mentions("No design was found that meets A <= 0.01"));
  CHECK(value_in(user, "tau") == 1200);
  user.turn_to("Fit");
  user.type("fit estimate", "k1");
  user.enter("fit data", "absent.csv");
  CHECK_THAT(user.text_of("message"), mentions("absent.csv"));
}

}  // namespace
}  // namespace qrcuda::test
