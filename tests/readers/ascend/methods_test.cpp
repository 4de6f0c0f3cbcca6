#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

const std::string variables =
    "x IS_A real; n IS_A integer; b IS_A boolean; a[1..3] IS_A factor; t IS_A temperature;";

double after(const std::string& statements) {
  Script script(model(variables, statements), "on_load");
  INFO(said(script.report));
  REQUIRE(script.report.status == Status::NoSolve);
  return script["x"];
}

std::string failure(const std::string& statements) {
  const Script script(model(variables, statements));
  CHECK(script.report.status == Status::MethodFailed);
  return said(script.report);
}

}  // namespace

TEST_CASE("methods use integer arithmetic on integers") {
  CHECK(after("n := 1/2 + -7/2 + 2^(-1) + 4^(1/2); x := n;") == -2);
  CHECK(after("x := abs(-3)/2;") == 1.5);
  CHECK(after("b := TRUE OR TRUE AND FALSE; IF b THEN x := 1; ELSE x := 2; END IF;") == 2);
  CHECK(after("IF NOT (1 > 2) AND (2 IN [1..3]) AND ('a' != 'b') THEN x := 1; END IF;") == 1);
}

TEST_CASE("a dropped remainder is refused where a real is needed") {
  for (const char* slip : {"x := 1/2;", "t := 3/2 * 1 {K};", "x := 2^(-1);", "x := 8.0^(1/3);",
                           "x := -(1/2) + 1;", "x := exp(1/2);", "x := sqr(1/2);",
                           "FIX a[1] := 1/2;", "n := 3; x := n/2;", "ASSERT 0.2 > 1/2;"}) {
    CHECK_THAT(failure(slip), mentions("write 1.0/2"));
  }
  CHECK(after("x := 4/2 + 1.0/2;") == 2.5);
  CHECK(after("a[3/2] := 7; FOR i IN [3/2] DO x := i * a[1]; END FOR;") == 7);
  CHECK(after("n := 3; IF n/2*2 == n THEN x := 1; ELSE x := 2; END IF;") == 2);
}

TEST_CASE("control flow") {
  CHECK(after("x := 0; FOR i IN [3, 1, 2] DECREASING DO x := 10 * x + i; END FOR;") == 321);
  CHECK(after(R"(n := 0; x := 0; WHILE TRUE DO n := n + 1;
    IF n == 2 THEN CONTINUE; END IF; IF n > 4 THEN BREAK; END IF; x := x + n; END WHILE;)") == 8);
  CHECK(after("x := 1; FOR i IN [1..3] DO RETURN; END FOR; x := 2;") == 1);
  CHECK(after(R"(n := 1; x := 0; SWITCH (n) CASE 1: x := x + 1; n := 2; CASE 2: x := x + 10;
    OTHERWISE: x := x + 100; END SWITCH;)") == 11);
}

TEST_CASE("assignments reach whole sets and attributes") {
  CHECK(after("a[1..3] := a[1] + 1; x := SUM[a[1..3]];") == 6);
  CHECK(after("FIX a[1..2] := 4; FREE a[1]; a[2].nominal := 3; IF a[2].fixed AND NOT a[1].fixed "
              "THEN x := a[2].nominal * a[1]; END IF;") == 12);
  CHECK(after("t := 9 {R}; x := t;") == Approx(5));
}

TEST_CASE("a method that fails says where and why") {
  CHECK_THAT(failure("t := 0;"), mentions("needs units like {K}"));
  CHECK_THAT(failure("x := t + 1 {m};"), mentions("do not fit"));
  CHECK_THAT(failure("n := 1.5;"), mentions("an integer is needed"));
  CHECK_THAT(failure("n := 1 / 0;"), mentions("by zero"));
  CHECK_THAT(failure("t := x;"), mentions("x has no value"));
  CHECK_THAT(failure("a[1..4] := 7;"), mentions("no element 4"));
  CHECK_THAT(failure("ASSERT t < 5 {K};"), mentions("its sides are 298 {K} and 5 {K}"));
  CHECK_THAT(failure("STOP {too cold};"), mentions("too cold"));
  CHECK_THAT(failure("RUN specfy;"), mentions("did you mean specify?"));
  CHECK_THAT(failure("RUN on_load;"), mentions("over 200 deep"));
  CHECK_THAT(failure("EXTERNAL plot(SELF);"), mentions("external method plot"));
  CHECK_THAT(failure("SOLVER IPOPT;"), mentions("not for IPOPT"));
  CHECK_THROWS_WITH(Script(model(variables), "on_lod"),
                    mentions("--steps:1:1") && mentions("on_load?"));
}

TEST_CASE("methods are virtual, and can be added and replaced") {
  const std::string types = R"(
    MODEL a; x IS_A real; METHODS METHOD go; x := 1; RUN more; END go; METHOD more; x := x + 1; END more; END a;
    MODEL m REFINES a; METHODS METHOD go; RUN a::go; x := x * 10; END go;
      METHOD more; x := x + 2; END more; END m;
    ADD METHODS IN a; METHOD extra; x := 5; END extra; METHOD other; x := 6; END other; END METHODS;
    REPLACE METHODS IN a; METHOD other; x := 7; END other; END METHODS;)";
  CHECK(Script(types, "go")["x"] == 30);
  CHECK(Script(types, "a::go")["x"] == 3);
  CHECK(Script(types, "extra")["x"] == 5);
  CHECK(Script(types, "RUN other;")["x"] == 7);
}

TEST_CASE("the standard methods, and defaults in a model's body") {
  const std::string text = R"(
    MODEL part; v, w IS_A factor; v := 2; w := 3; METHODS METHOD default; v := 8; END default; END part;
    MODEL m; p[1..2] IS_A part; p[1].w := 4; METHODS METHOD specify; FIX p[2].w; END specify; END m;)";
  Script untouched(text, "values");
  CHECK(untouched["p[1].w"] == 4);
  CHECK(untouched["p[2].w"] == 3);
  Script loaded(text, "FIX p[1].v; on_load; reset");
  CHECK(loaded["p[1].v"] == 8);
  CHECK(loaded["p[1].w"] == 1);
  CHECK(loaded["p[1].v.fixed"] == 0);
  CHECK(loaded["p[2].w.fixed"] == 1);
}

TEST_CASE("methods choose the solver, set its options, solve and switch equations") {
  const std::string body =
      R"(x, y IS_A factor; big IS_A boolean; one: x * y = 12; two: y = x + 1; spare: x = 0;
    CONDITIONAL c: x >= 2; END CONDITIONAL;)";
  const std::string start = "spare.included := FALSE; SOLVER QRSlv; OPTION convopt 'RELNOM_SCALE';";
  Script script(model(body, start + "OPTION feastol 1e-9; SOLVE; big := SATISFIED(c);"), "on_load");
  CHECK(script["y"] == Approx(4));
  CHECK(script["big"] == 1);
  CHECK(Script(model(body, start + "OPTION iterationlimit 1;")).report.status ==
        Status::IterationLimit);
}

TEST_CASE("a wildcard finds a variable under any of its names") {
  Script script("MODEL part; v IS_A factor; END part;" +
                model("p[1..10] IS_A part; top ALIASES p[10];"));
  CHECK(script.values("*").size() == 10);
  const std::vector<NamedValue> found = script.values("p[*].v");
  REQUIRE(found.size() == 10);
  CHECK(found[1].name == "p[2].v");
  CHECK(script.values("to*").at(0).name == "top.v");
  CHECK_THROWS_WITH(script.values("top.w"), mentions("part has no part w"));
}

}  // namespace qrcuda::test
