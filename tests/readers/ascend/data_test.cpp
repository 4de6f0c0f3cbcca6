#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

// With the sets r = [1..2] and c = ['a', 'b'], and the constants k[r][c] and v[r].
Script with_data(const std::string& data) {
  return Script(
      model("r IS_A set OF integer_constant; c IS_A set OF symbol_constant; r :== [1..2];"
            "c :== ['a', 'b']; k[r][c], v[r] IS_A real_constant; x IS_A factor; x = 1;\n" +
            data + '\n'));
}

// The note that a STUDY leaves.
std::string studied(const std::string& study) {
  Script script(model("h IS_A distance; t[1..2] IS_A factor; t[1] = h / 1 {m}; t[2] = 2;",
                      "FIX h := 1 {m}; STUDY " + study + ';'));
  CHECK(script["h"] == 1);
  const std::vector<std::string> notes = script.model().warnings();
  return notes.empty() ? said(script.report) : notes[0];
}

}  // namespace

TEST_CASE("a TABLE may be laid out in many ways") {
  for (const char* table : {"TABLE k[r,c];\n b a\n 2 -4 3\n 1 2 1\n END TABLE;",
                            "TABLE k[r][c];\n : 'a' 'b'\n 1: 1 2\n 2: +3 -4.0\n END TABLE;",
                            "TABLE k[r,c];\r\n a b\r\n 1 1 2\r\n 2 3 -4\r\n END TABLE;",
                            "TABLE k[r,c]; ,a,b; 1,1,2; 2,3,-4; END TABLE;",
                            "TABLE k[r,c] POSITIONAL;\n 1 2 (* one *)\n 3 -4\n END TABLE;",
                            "TABLE k[r,c] DEFAULT 2;\n 1: a=1\n 2: a=3;\n b=-4\n END TABLE;",
                            "VALUES k[r,c] DEFAULT 1; 1,b = 2; 2,a = 3; 2,'b' = -4; END VALUES;"}) {
    INFO(table);
    Script script = with_data(table);
    CHECK(script["k[1]['a']"] == 1);
    CHECK(script["k[1]['b']"] == 2);
    CHECK(script["k[2]['a']"] == 3);
    CHECK(script["k[2]['b']"] == -4);
  }
  CHECK(with_data("TABLE v[r];\n 2 7\n 1 5\n END TABLE;")["v[2]"] == 7);
  CHECK(with_data("TABLE v[r] POSITIONAL; 5 7 END TABLE;")["v[2]"] == 7);
}

TEST_CASE("a TABLE may declare its array, give its sets their members, and have units") {
  Script script(
      model("pipes IS_A set OF symbol_constant; total IS_A distance; total = SUM[length[pipes]];"
            "TABLE length[pipes] IS_A real_constant UNITS {km};\n main spur tail\n 2 0.5 30 {m}\n"
            "END TABLE;"));
  CHECK(script["total"] == Approx(2530));
  CHECK(script.model().inconsistent_equations().empty());
}

TEST_CASE("TABLE and STUDY remain free as names") {
  CHECK(Script(model("TABLE, STUDY IS_A factor; TABLE = STUDY;",
                     "FIX STUDY; STUDY := 3;"))["TABLE"] == 3);
}

TEST_CASE("a TABLE's faults are shown at their cells") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"k[r,c];\na z\n1 1 2\n2 3 4", ":4:3: 'z' is not in the set ['a', 'b']"},
      {"k[r,c];\na b\n1 1\n2 3 4", ":5:3: expected a label and 2 values"},
      {"k[r,c];\na b\n1 1 2\n1 3 4", ":6:3: this is a second value for [1]['a']"},
      {"k[r,c];\na b\n1 1 2", "no value for [2]['a'], and has no DEFAULT"},
      {"k[r,c];\na b\n1 1 n\n2 3 4", ":5:5: expected a number"},
      {"k[r,c];\n1.5 2\n3 4 5", "a table that has none is POSITIONAL"},
      {"k[r,c] POSITIONAL;\n1 2\n3 4\n5 6", ":6:1: this is beyond the 2 members"},
      {"v[r] POSITIONAL DEFAULT 0;\n,2", ":4:1: expected a number or a label"},
      {"v[r] POSITIONAL;\n1,,2", ":4:3: expected a number or a label"},
      {"w[r] IS_A temperature_constant UNITS {m};\n1 1\n2 2", "wrong dimension"},
      {"w[r] IS_A factor;\n1 1\n2 2", "is not a constant"},
      {"k[r,c];\na b", "expected a row of values"},
      {"k;", "the array's sets"}};
  for (const auto& [table, words] : cases)
    CHECK_THROWS_WITH(with_data("TABLE " + table + "\nEND TABLE;"), mentions(words));
}

TEST_CASE("a STUDY is not run, but names the sweep that does its work") {
  CHECK_THAT(studied("t[1..2], h VARY h FROM 1 {km} TO 9 {km} STEPS 4 FILE \"out.tsv\""),
             mentions("--model m --vary \"h=1 {km}:9 {km}:5\" --print \"t[1]\" --print \"t[2]\" "
                      "--output out.csv"));
  CHECK_THAT(studied("t[1] VARY h FROM 1 {m} TO 8 {m} STEP 2 {m}"), mentions("h=1 {m}:7 {m}:4"));
  CHECK_THAT(studied("t[1] VARY h FROM 1 {m} TO 9 {m} RATIO 2"), mentions("1 {m}:8 {m}:4:log"));
  CHECK_THAT(studied("t[1] VARY h FROM 1 {m} TO 9 {m} STEPS 2 LOG RUN on_load NOW"),
             mentions("9 {m}:3:log") && mentions("without on_load before each point"));
  CHECK_THAT(studied("h"), mentions("qrcuda solve"));
}

TEST_CASE("a STUDY is checked") {
  CHECK_THAT(studied("u"), mentions("no part u"));
  CHECK_THAT(studied("t[1] VARY h FROM 1 {s} TO 2 {s} STEPS 2"), mentions("wrong dimension"));
  CHECK_THAT(studied("t[1] VARY h FROM 1 {m} TO 2 {m} STEP -1 {m}"), mentions("does not lead"));
  CHECK_THAT(studied("t[1] VARY h FROM 0 {m} TO 2 {m} RATIO 2"), mentions("must be positive"));
  CHECK_THROWS_WITH(studied("t[1] VARY h FROM 1 {m} TO 2 {m}"), mentions("STEPS, STEP or RATIO"));
}

}  // namespace qrcuda::test
