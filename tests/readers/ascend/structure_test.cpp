#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

const std::string chain =
    "MODEL chain(n IS_A integer_constant;) WHERE (n > 0;); x[0..n] IS_A distance;"
    "step IS_A length_constant; step :== 2 {m}; end ALIASES x[n]; x[0] = 0 {m};"
    "FOR i IN [1..n] CREATE x[i] = x[i-1] + step; END FOR; END chain;";

Script given(const std::string& text, std::vector<Structural> structure) {
  return Script(text, "", {.variation = {std::move(structure)}});
}

}  // namespace

TEST_CASE("a model's parameters can be given from outside") {
  CHECK(given(chain, {{"n", "4"}})["end"] == Approx(8));
  CHECK(given(chain, {{"n", "3.0"}, {"step", "50 cm"}})["end"] == Approx(1.5));
  CHECK_THROWS_WITH(Script(chain), mentions("give it one with --set n=VALUE"));
  CHECK_THROWS_WITH(given(chain, {{"n", "0"}}), mentions("WHERE condition"));
  const std::string bound = chain + "MODEL m REFINES chain(n :== 2;); END m;";
  CHECK(given(bound, {{"n", "5"}})["end"] == Approx(10));
  CHECK_THROWS_WITH(given(bound, {{"n", "0"}}), mentions("WHERE condition"));
}

TEST_CASE("a constant can be replaced under any of its names") {
  const std::string text = chain + model(
                                       "a[1..2] IS_A chain(3); b IS_A chain(1); size ALIASES b.n; "
                                       "late ALIASES b.step; a[1].step, b.step ARE_THE_SAME;");
  Script script = given(text, {{"a[2].n", "5"}, {"size", "2"}, {"late", "1 {m}"}});
  CHECK(script["a[1].end"] == Approx(3));
  CHECK(script["a[2].end"] == Approx(10));
  CHECK(script["b.end"] == Approx(2));
  CHECK(given(text, {{"a[1].step", "3 m"}})["b.end"] == Approx(3));
  CHECK(given(text, {{"a[1..2].n", "1"}})["a[1].end + a[2].end"] == Approx(4));
  CHECK_THROWS_WITH(given(text, {{"a[1].step", "3 m"}, {"b.step", "4 m"}}), mentions("3 {m}"));
}

TEST_CASE("symbols, sets and the constants of types can be replaced too") {
  const std::string text =
      "CONSTANT three REFINES real_constant :== 3;" +
      model(
          "k IS_A three; s IS_A set OF integer_constant; s :== [1..2]; law IS_A symbol_constant;"
          "law :== 'linear'; x IS_A factor; SELECT (law) CASE 'linear': a: x = k * SUM[i | i IN s];"
          "OTHERWISE: b: x = k^2; END SELECT;");
  CHECK(given(text, {{"law", "square"}, {"k", "4"}})["x"] == Approx(16));
  CHECK(given(text, {{"law", "'linear'"}, {"s", "[2, 5]"}})["x"] == Approx(21));
}

TEST_CASE("what cannot be given is refused by name") {
  const std::string text = chain + model("c IS_A chain(2);");
  const std::vector<std::pair<Structural, std::string>> cases{
      {{"c.stpe", "1 m"}, "cannot set c.stpe to 1 m: chain has no part stpe; did you mean step?"},
      {{"c.end", "1 m"}, "it is no parameter or constant"},
      {{"c.n", "2.5"}, "an integer is needed"},
      {{"c.step", "1 kg"}, "1 {kg} has the wrong dimension"},
      {{"c.n", "2 +"}, "expected an expression"},
      {{"c.", "2"}, "expected a name"}};
  for (const auto& [one, words] : cases) CHECK_THROWS_WITH(given(text, {one}), mentions(words));
}

TEST_CASE("an open model lists its structure, and is varied without its files") {
  Script script(
      chain + model("c IS_A chain(2);"), "",
      {.settings = {{"c.step", "30 cm"}, {"c.end", "1 m"}, {"c.end.fixed", "TRUE"}, {"no[", ""}}});
  const std::vector<Structural> structure = script.model().structure();
  REQUIRE(structure.size() == 2);
  CHECK(structure[0].name + '=' + structure[0].value == "c.n=2");
  CHECK(structure[1].name + '=' + structure[1].value == "c.step=30 {cm}");
  CHECK(script.model().is_structural("c.n"));
  CHECK_FALSE(script.model().is_structural("c.end"));
  CHECK(Script(script.model().varied({{{"c.n", "10"}}}))["c.end"] == Approx(3));
  CHECK(script["c.end"] == Approx(0.6));
}

TEST_CASE("an expression has a value, and can be made a variable") {
  const std::string text = chain + model("c IS_A chain(2);");
  Script script(text);
  const NamedValue area = script.values("1/2*c.end*c.x[1]").at(0);
  CHECK(area.value == Approx(4));
  CHECK(area.unit.text == "m^2");
  CHECK(area.variable == -1);
  CHECK(script.values("c.x*").size() == 3);
  CHECK_THROWS_WITH(script["c.end + 1"], mentions("one term is {m}"));
  Script with_outputs(script.model().varied({.outputs = {"c.end", "SUM[c.x[1..2]] / c.step"}}));
  const NamedValue ratio = with_outputs.values("SUM[c.x[1..2]] / c.step").at(0);
  CHECK(with_outputs.report.equations == script.report.equations + 1);
  CHECK(with_outputs.model().state().value.at(ratio.variable) == Approx(3));
  CHECK(with_outputs.model().names().variable(ratio.variable) == ratio.name);
}

}  // namespace qrcuda::test
