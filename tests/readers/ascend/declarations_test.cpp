#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

const std::string parts = R"(
MODEL base; v IS_A factor; END base;
MODEL doubled REFINES base; w IS_A factor; w = 2 * v; END doubled;
MODEL scaled(n IS_A integer_constant; v WILL_BE factor;) WHERE (n > 0;);
  w IS_A factor; e: w = n * v; END scaled;
)";

// The solution of x = expression.
double solved(const std::string& expression, const std::string& declarations = "") {
  Script script(parts + model("x IS_A solver_var; x = " + expression + "; " + declarations));
  INFO(said(script.report));
  REQUIRE(script.report.status == Status::Converged);
  return script["x"];
}

}  // namespace

TEST_CASE("equations use real arithmetic, with ASCEND's precedence") {
  CHECK(solved("1/2") == 0.5);
  CHECK(solved("-2^2 + 2^3^2 + 2.0^-1*4 - 1. + .5e1") == 514);
  CHECK(solved("SUM[1, 2, 2] + CARD[1, 2, 2] + PROD[i | i IN [2..4]] + SUM[] + PROD[3..1]") == 32);
  CHECK(solved("2 {km/h} * 1.8 {(m/s)^-1} * 1 {kg/m*s} / 1 {g*s/m}") == Approx(1000));
}

TEST_CASE("every function works in equations and in methods") {
  const std::vector<std::pair<std::string, double>> cases{
      {"exp", std::exp(0.5)},
      {"ln", std::log(0.5)},
      {"lnm", std::log(0.5)},
      {"log10", std::log10(0.5)},
      {"sqr", 0.25},
      {"sqrt", std::sqrt(0.5)},
      {"cube", 0.125},
      {"cbrt", std::cbrt(0.5)},
      {"abs", 0.5},
      {"hold", 0.5},
      {"erf", std::erf(0.5)},
      {"sin", std::sin(0.5)},
      {"cos", std::cos(0.5)},
      {"tan", std::tan(0.5)},
      {"arcsin", std::asin(0.5)},
      {"arccos", std::acos(0.5)},
      {"arctan", std::atan(0.5)},
      {"sinh", std::sinh(0.5)},
      {"cosh", std::cosh(0.5)},
      {"tanh", std::tanh(0.5)},
      {"arcsinh", std::asinh(0.5)},
      {"arctanh", std::atanh(0.5)},
      {"2*arccosh(2*2*0.5)*abs", std::acosh(2)}};
  for (const auto& [name, value] : cases) {
    CAPTURE(name);
    Script script(model("x, y IS_A solver_var; a IS_A real; x = " + name + "(a);",
                        "a := 0.5; y := " + name + "(a);"));
    CHECK(script["x"] == Approx(value).epsilon(1e-14));
    CHECK(script["y"] == Approx(value).epsilon(1e-14));
  }
}

TEST_CASE("sets, and sparse and jagged arrays, in any order of statements") {
  CHECK(solved("SUM[c[s]] + CARD[t]", R"(
    FOR i IN s CREATE c[i] :== i / 2; END FOR;
    c[s] IS_A integer_constant;
    s :== [i IN [1..n] | i <> 2] - [5] + UNION[[-7], [1]] * [-7, 9];
    t :== INTERSECTION[['a', 'b'], ['b', 'c']];
    s IS_A set OF integer_constant; t IS_A set OF symbol_constant;
    n :== 5; n IS_A integer_constant;)") == 1);
  CHECK(solved("SUM[SUM[a[2*i][j] | j IN [1..i]] | i IN [1..3]]", R"(
    FOR i IN [1..3] CREATE FOR j IN [1..i] CREATE
      a[2*i][j] IS_A factor; a[2*i][j] = j;
    END FOR; END FOR;)") == 10);
  CHECK(solved("k[CHOICE['a2', 'a10', 'C']]", "k['a2', 'a10', 'C'] IS_A constant; k['C'] :== 3;") ==
        3);
}

TEST_CASE("merging makes one object of the more refined type") {
  CHECK(solved("p.w", "p IS_A base; q IS_A doubled; p, q ARE_THE_SAME; q.v = 4;") == 8);
  CHECK(
      Script(parts + model("p, q IS_A doubled; p, q ARE_THE_SAME;", "FIX p.v;")).report.equations ==
      1);
  CHECK(solved("b[2]", "a[1..2], b[1..2] IS_A factor; a, b ARE_THE_SAME; a[2] = 7;") == 7);
  CHECK(solved("b[1]", "a[1..2], b[1..2] IS_A factor; a[1..2], b[1..2] ARE_THE_SAME; a[2] = 7;") ==
        7);
  CHECK(solved("j", "j, k IS_A integer_constant; j, k ARE_THE_SAME; k :== 5;") == 5);
  CHECK(Script(model("a IS_A solver_var; t IS_A temperature; a, t ARE_THE_SAME;"))["a"] == 298);
}

TEST_CASE("refinement reaches elements, alike groups and universal types") {
  CHECK(solved("p[2].w", "p[1..2] IS_A base; p[2] IS_REFINED_TO doubled; p[2].v = 1;") == 2);
  CHECK(solved("r.w", R"(p, q, r IS_A base; q, r ARE_ALIKE; p, q ARE_ALIKE; p IS_REFINED_TO doubled;
                         p.v = 1; q.v = 2; r.v = 3;)") == 6);
  Script script("UNIVERSAL MODEL u; v IS_A factor; v = 3; END u;" + model("p, q IS_A u;"));
  CHECK(script.report.equations == 1);
  CHECK(script["q.v"] == 3);
}

TEST_CASE("aliases add names, singly and as arrays") {
  const std::string two = "a, b IS_A factor; a = 1; b = 2; ";
  CHECK(solved("c", two + "c ALIASES b;") == 2);
  CHECK(solved("s[1] * CARD[k]",
               two + "s[k] ALIASES (b, a, b) WHERE k IS_A set OF integer_constant;") == 6);
  CHECK(
      solved("s[3]",
             two + "s[k] ALIASES (b, a) WHERE k IS_A set OF integer_constant WITH_VALUE (7, 3);") ==
      1);
  CHECK(solved("s['b']", two + "s[k] ALIASES (b, a) WHERE k IS_A set OF symbol_constant;") == 2);
}

TEST_CASE("parameters pass objects and constants, and refinements bind them") {
  CHECK(solved("p.w + q.w",
               "a IS_A factor; a = 5; p IS_A scaled(1 + 1, a); q IS_A scaled(3, a);") == 25);
  Script script(
      parts + "MODEL tripled(v WILL_BE factor;) REFINES scaled(n :== 3;); END tripled;" +
      model("a IS_A solver_var; p IS_A tripled(a); a IS_REFINED_TO factor;", "FIX a := 2;"));
  CHECK(script["p.w"] == 6);
}

TEST_CASE("instances share equations only where their constants and merges allow") {
  Script script(
      R"(MODEL cell(k IS_A real_constant;); a, b, c IS_A factor; c = k * a + b; END cell;)" +
      model(R"(p, q IS_A cell(2); r IS_A cell(3); q.a, q.b ARE_THE_SAME;)",
            "FIX p.a, p.b, q.a, r.a, r.b; p.b := 5; q.a := 4;"));
  CHECK(script["p.c"] == 7);
  CHECK(script["q.c"] == 12);
  CHECK(script["r.c"] == 4);
  CHECK(script.report.forms == 2);
}

TEST_CASE("SELECT chooses when compiling, and WHEN when solving") {
  CHECK(solved("a", R"(k IS_A symbol_constant; k :== 'b'; a IS_A factor;
    SELECT (k) CASE 'a': unused IS_A base; a = 1; CASE 'b': a = 2; OTHERWISE: a = 3; END SELECT;)") ==
        2);
  const std::string text =
      parts + model(R"(x IS_A factor; n IS_A integer; on IS_A boolean; p IS_A doubled;
    one: x = 1; two[1..1] IS_A factor; FOR i IN [1] CREATE e[i]: x = 2; END FOR; three: x = p.w;
    WHEN (n, on) CASE 1, ANY: USE one;
      CASE 2, TRUE: FOR i IN [1] CREATE USE e[i]; END FOR;
      OTHERWISE: USE three; USE p; END WHEN;)",
                    "FIX p.v := 9; on := TRUE;");
  CHECK(Script(text, "on_load; n := 1; SOLVE")["x"] == 1);
  CHECK(Script(text, "on_load; n := 1; SOLVE; n := 2; SOLVE")["x"] == 2);
  CHECK(Script(text, "on_load; n := 2; SOLVE").report.equations == 1);
  CHECK(Script(text, "on_load; SOLVE")["x"] == 18);
}

TEST_CASE("atoms, constants, units and notes can be defined") {
  Script script(
      R"(
    UNITS furlong = {201.168*m}; END UNITS;
    CONSTANT lap REFINES real_constant DIMENSION L :== 2 {furlong};
    ATOM run REFINES distance DEFAULT 3 {furlong}; tag IS_A integer; tag := 7; END run;
    ADD NOTES IN run; 'about' SELF {braces {nest} (* here}; END NOTES;
    (* comments (* nest *) and 'quotes mean nothing *))" +
      model("r \"a note\", s IS_A run; c IS_A lap; NOTES 'x' r {text}; END NOTES; s = 2 * c;"));
  const NamedValue s = script.values("s").at(0);
  CHECK(s.unit.text == "furlong");
  CHECK(s.unit.from_si(s.value) == Approx(4));
  CHECK(script["r.tag"] == 7);
  CHECK(script["r.lower_bound"] == 0);
}

TEST_CASE("a fault is reported with its place, its instance and a suggestion") {
  CHECK_THROWS_WITH(
      Script("MODEL p; flow IS_A factor;\n\tflwo = 1; END p;" + model("q[1..2] IS_A p;")),
      mentions("m.a4c:3:2: p has no part flwo; did you mean flow? (in q[1])\n  \tflwo = 1;") &&
          mentions("\n  \t^"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x IS_A temprature;", "did you mean temperature?"},
      {"x IS_A factor; x = 1 {mtere};", "no unit mtere"},
      {"x IS_A factor; x = log(2);", "write ln or log10"},
      {"x, x IS_A factor;", "declared twice"},
      {"x IS_A factor; FIX x;", "not allowed among"},
      {"a IS_A factor; b IS_A fraction; a, b ARE_THE_SAME;", "neither refines"},
      {"n IS_A integer_constant; n :== 1; n :== 2;", "cannot also be 2"},
      {"n IS_A integer_constant; x[1..n] IS_A factor; y ALIASES x[1];", "n has no value"},
      {"x[1..2] IS_A factor; x[3] = 1;", "no element 3"},
      {"x IS_A factor; FOR i IN [1..2] CREATE e[1]: x = i; END FOR;", "two equations"},
      {"a IS_A factor; p IS_A scaled(0, a);", "WHERE condition does not hold (in p)"},
      {"a IS_A fraction; p IS_A scaled(1, a);", "must be of type factor, but is fraction"},
      {"p IS_A scaled(1);", "takes 2 arguments"},
      {"x IS_A factor; e: f(x : INPUT; x : OUTPUT);", "black-box relation"},
      {"x[1..2000000000] IS_A factor;", "a range may have up to"},
      {"x IS_A factor; x = " + std::string(999, '(') + "1;", "nested over"},
      {"(* open", "never closed"}};
  for (const auto& [body, words] : cases) {
    CHECK_THROWS_WITH(Script(parts + model(body)), mentions(words) && mentions("m.a4c:"));
  }
}

TEST_CASE("what the chosen model does not use is only a warning") {
  Script script("IMPORT \"fprops\"; MODEL broken; x IS_A; END broken;" +
                model("x IS_A factor; x = 2;"));
  CHECK(script["x"] == 2);
  CHECK(script.model().warnings().size() == 2);
  CHECK_THROWS_WITH(Script("MODEL broken; x IS_A; END broken;" + model("p IS_A broken;")),
                    mentions("m.a4c:2:21: expected a type") && mentions("in broken, needed at"));
}

TEST_CASE("a model that is not square is never converged") {
  CHECK(Script(model("x, y IS_A factor; x + y = 1;")).report.status == Status::UnderSpecified);
  CHECK_THAT(said(Script(model("x, y IS_A factor; x + y = 1; MINIMIZE x^2;")).report),
             mentions("optimisation"));
  CHECK_THAT(said(Script(model("x IS_A factor; x = 2;\nsmall: x <= 1;")).report),
             mentions("small (m.a4c:3:1)"));
}

}  // namespace qrcuda::test
