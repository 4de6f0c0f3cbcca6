#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

const std::string pump_curve = "flow [m^3/h],head [m]\n20,40\n0,50\n40,10\n";

Script with_pump(const std::string& table, const std::string& flow = "10 {m^3/h}") {
  return Script(model("q IS_A delta_volume_rate; h IS_A distance;"
                      "curve: h = linear_table('t.csv', 'head', q);",
                      "FIX q := " + flow + ";"),
                "", {}, table);
}

Script with_map(const std::string& table, const std::string& temperature = "30 {degC}") {
  return Script(model("T IS_A temperature; x IS_A factor; p IS_A pressure;"
                      "map: p = linear_table('t.csv', 'p', T, x);",
                      "FIX x := 0.25; FIX T := " + temperature + ";"),
                "", {}, table);
}

}  // namespace

TEST_CASE("min and max take several values, in equations and in methods") {
  Script script(
      model("min, max, a[1..3], x IS_A factor; n IS_A integer; T IS_A temperature;"
            "min = min(a[1..3]); max = max(a[i]^2 | i IN [1..3]); max(x, 2*x, -7) = -3;",
            "FIX a[1..3]; a[1] := 4; a[2] := -5; a[3] := 1; n := max(2, 7, 3);"
            "T := max(0, min(300 {K}, 400 {K}));"));
  CHECK(script["min"] == -5);
  CHECK(script["max"] == Approx(25));
  CHECK(script["x"] == Approx(-3));
  CHECK(script["n"] == 7);
  CHECK(script["T"] == 300);
  CHECK(script.model().inconsistent_equations().empty());
  CHECK(Script(model("T IS_A temperature; T = max(1 {m}, 300 {K});"))
            .model()
            .inconsistent_equations()
            .size() == 1);
  CHECK_THAT(said(Script(model("T IS_A temperature;", "T := max(1 {m}, 2 {K});")).report),
             mentions("do not fit"));
  CHECK_THROWS_WITH(Script(model("x IS_A factor; x = max(x);")), mentions("two or more"));
  CHECK_THROWS_WITH(Script(model("x[1..2] IS_A factor; x[1] = max(x[2..1]);")),
                    mentions("of nothing"));
}

TEST_CASE("a table's file may be laid out in many ways") {
  for (const std::string& table : std::vector<std::string>{
           pump_curve, "Pump 7\nhead\n\nFlow;Head\nm3/h;m\n0;50,0\n# rated\n20;40\n20;40\n",
           "# flow (L/h),head (cm)\n0,5000\n20000,4000\n",
           "# flow, head and more\n,flow [m³/h],note,head [m]\n0,0,shut,50\n1,20,,40\n"}) {
    INFO(table);
    CHECK(with_pump(table)["h"] == Approx(45));
  }
  Script script = with_pump(pump_curve);
  CHECK(script.report.equations == 1);
  CHECK(script.model().files().back().filename() == "t.csv");
}

TEST_CASE("a table's faults are shown in its file") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"flow [m^3/h],haed [m]\n0,1\n1,2\n",
       "t.csv:1:1: there is no column head; did you mean haed?"},
      {"head [m],flow [m^3/h]\n0,1\n1,2\n", "t.csv:1:1: head cannot be the result"},
      {"flow [m^3/h],head [m],head [ft]\n0,1,1\n1,2,2\n", "t.csv:1:23: two columns"},
      {"flow [m^3/h],head [mtr]\n0,1\n1,2\n", "t.csv:1:14: there is no unit mtr"},
      {"flow [m^3/h],head [m]\n0,1\n1,x\n", "t.csv:3:3: expected a number"},
      {"flow [m^3/h],head [m]\n0,1\n1\n", "t.csv:3:2: this cell is empty"},
      {"flow [m^3/h],head [m]\n0,1\n1,2,5\n", "t.csv:3:5: this cell has no heading"},
      {"flow,head\n0 gpm,1 m\n1,2\n2,3\n", "t.csv:2:1: expected a number or units alone"},
      {"flow [m^3/h],head [m]\n0,1\n0,2\n",
       "t.csv:3:1: line 2 gives another head for flow = 0 m^3/h"},
      {"flow [m^3/h],head [m]\n0,1\n", "at least two different values of flow"},
      {"0,1\n1,2\n", "names the columns"},
      {"flow [kg/s],head [m]\n0,1\n1,2\n",
       "this is {m^3/h}, but flow in the table t.csv is in {kg/s}"},
      {"flow,head\n0,1\n1,2\n", "has no units; give them there, as in flow [m^3/h]"},
      {"", "cannot find t.csv"}};
  for (const auto& [table, words] : cases) CHECK_THROWS_WITH(with_pump(table), mentions(words));
}

TEST_CASE("a table of two inputs has to cover its grid") {
  const std::string rows = "T [degC],x [%],p [bar]\n20,0,1\n40,100,8\n40,0,2\n";
  CHECK(with_map(rows + "20,100,4\n")["p"] == Approx(0.75 * 1.5e5 + 0.25 * 6e5));
  CHECK_THROWS_WITH(with_map(rows), mentions("no row has T = 20 degC and x = 100 %"));
  CHECK_THAT(
      said(with_map(rows + "20,100,4\n", "41 {degC}").report),
      mentions("the T for the table t.csv (20 to 40 degC) in map") && mentions("is 41, above 40"));
  CHECK_THROWS_WITH(with_map("dT [degC],x,p [bar]\n20,0,1\n"), mentions("may be a difference"));
}

TEST_CASE("a root beyond a table is no solution") {
  CHECK(with_pump(pump_curve, "40 {m^3/h}").report.status == Status::Converged);
  CHECK(with_pump(pump_curve, "-0.001 {m^3/h}").report.status == Status::Infeasible);
  const std::string tiny = "flow [m^3/s],head [m]\n0,1\n1e-12,2\n";
  CHECK(with_pump(tiny, "2e-12 {m^3/s}").report.status == Status::Infeasible);
  CHECK_THROWS_WITH(Script(model("h IS_A distance; h = linear_table('t.csv', 'head', 50 {m^3/h});"),
                           "", {}, pump_curve),
                    mentions("cannot be 50"));
  CHECK_THROWS_WITH(with_pump(pump_curve)["linear_table('t.csv', 'head', 5*q)"],
                    mentions("this is 50"));
}

TEST_CASE("a table's range holds only while its equation is in use, in each like part") {
  const std::string text =
      "MODEL pump(file IS_A symbol_constant;); q IS_A volume_rate; h IS_A distance; on IS_A "
      "boolean;"
      "curve: h = cubic_table(file, 'head', q); off: h = 1 {m};"
      "WHEN (on) CASE TRUE: USE curve; CASE FALSE: USE off; END WHEN; END pump;" +
      model("p[1..3] IS_A pump('t.csv');",
            "p[1..3].on := TRUE; FIX p[1..3].q := 20 {m^3/h}; p[2].q := 45 {m^3/h};");
  const auto after = [&](const std::string& steps) {
    return Script(text, "on_load;" + steps + "; SOLVE", {}, pump_curve);
  };
  CHECK_THAT(said(after("").report), mentions("in p[2].curve") && mentions("is 45, above 40"));
  CHECK(after("p[2].curve.included := FALSE").report.status == Status::Converged);
  Script script = after("p[2].on := FALSE");
  CHECK(script.report.status == Status::Converged);
  CHECK(script["p[3].h"] == Approx(40));
}

TEST_CASE("arrays of constants serve as a table") {
  const std::string arrays =
      "u[1..3], v[1..2], w[1..3], z[1..3][1..2] IS_A real_constant; x, y IS_A factor;"
      "FOR i IN [1..3] CREATE u[i] :== 4 - i; w[i] :== i^2;"
      "FOR j IN [1..2] CREATE z[i][j] :== (4 - i) * j; END FOR; END FOR; v[1] :== 1; v[2] :== 2;";
  const auto with = [&](const std::string& call) {
    return Script(model(arrays + "x = 1.5; y = " + call + ";"));
  };
  CHECK(with("linear_table(u, w, x)")["y"] == Approx(6.5));
  CHECK(with("linear_table(u[2..3], z[2..3][2], x)")["y"] == Approx(3));
  CHECK(with("cubic_table(u, v, z, x + 1, x)")["y"] == Approx(3.75));
  CHECK(with("linear_table(u, w, 3*x)").report.status == Status::Infeasible);
  CHECK_THROWS_WITH(with("linear_table(v, u, z, x, x)"), mentions("z[i][j] for each"));
  CHECK_THROWS_WITH(with("linear_table(u, v, x)"), mentions("v has 2 values, but u has 3"));
  CHECK_THROWS_WITH(with("linear_table(x, w, x)"), mentions("array of constants"));
  CHECK_THROWS_WITH(with("linear_table(u, x)"), mentions("write linear_table('file.csv'"));
}

}  // namespace qrcuda::test
