#include <fmt/format.h>

#include "readers/ascend/simulation.hpp"
#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

// The line for 1 to `count`, with {0} for its number and {1} for the one before.
std::string numbered(const char* line, int count) {
  std::string text;
  for (int k = 1; k <= count; ++k) text += fmt::format(fmt::runtime(line), k, k - 1);
  return text;
}

// What stops a model or its on_load, under small limits.
std::string refusal_of(const std::string& text) {
  const ScratchFolder folder;
  try {
    ascend::Simulation simulation(folder.write("m.a4c", "REQUIRE \"atoms.a4l\";\n" + text), "m",
                                  {.turns = 1e5, .turns_per_instance = 10});
    return simulation.run("--steps", "on_load", nullptr).value_or("nothing");
  } catch (const InputError& error) {
    CHECK_THAT(error.what(), mentions("m.a4c:2:"));
    return error.what();
  }
}

}  // namespace

TEST_CASE("a model that would be too large is refused before it is built") {
  const auto is_too_large = mentions("over 100000000 parts");
  CHECK_THAT(refusal_of(model("x[1..1000][1..1000][1..1000] IS_A factor;")), is_too_large);
  const std::string leaf = "MODEL t0; x IS_A factor; END t0;";
  CHECK_THAT(refusal_of(leaf + numbered("MODEL t{0}; a, b IS_A t{1}; END t{0};", 40) +
                        model("p IS_A t40;")),
             is_too_large);
  CHECK_THAT(refusal_of(leaf + numbered("MODEL t{0}; a[1..10] IS_A t{1}; END t{0};", 9) +
                        model("p IS_A t9;")),
             is_too_large);
  CHECK_THAT(refusal_of(model("x[1..MAX_INTEGER] IS_A factor;")),
             mentions("up to 20000000 members"));
}

TEST_CASE("loops that would make too many equations are refused before they have") {
  const std::string each = "FOR i IN [1..20000] CREATE ";
  const std::string row = "FOR j IN [1..20000] CREATE x = j; END FOR;";
  const auto is_too_large = mentions("equations, which is the limit; QRCUDA_LIMIT_FACTOR");
  CHECK_THAT(refusal_of(model("x IS_A factor;" + each + row + "END FOR;")), is_too_large);
  CHECK_THAT(refusal_of("MODEL row; x IS_A factor;" + row + "END row;" +
                        model(each + "p[i] IS_A row; END FOR;")),
             is_too_large);
  // Nothing is inferred from the first turn.
  CHECK(refusal_of(model("x IS_A factor;" + each +
                         "FOR j IN [i * 300..700] CREATE FOR k IN [1..300] CREATE x = j;"
                         "END FOR; END FOR; END FOR;")) == "nothing");
}

TEST_CASE("nesting has its limits") {
  const std::string leaf = "MODEL t0; END t0;";
  CHECK_THAT(refusal_of(leaf + numbered("MODEL t{0}; a IS_A t{1}; END t{0};", 300) +
                        model("p IS_A t300;")),
             mentions("parts are nested over 200 deep"));
  CHECK_THAT(refusal_of(leaf + numbered("MODEL t{0} REFINES t{1}; END t{0};", 300) +
                        model("p IS_A t300;")),
             mentions("refine each other over 200 deep"));
  CHECK_THAT(refusal_of(model("x IS_A factor; x = " + std::string(100'000, '(') + ";")),
             mentions("nested over 200 deep"));
  CHECK_THAT(refusal_of(model(
                 "", numbered("IF TRUE THEN ", 150) + "RUN on_load;" + numbered("END IF;", 150))),
             mentions("nested over 1000 deep"));
  CHECK_THAT(refusal_of(numbered("MODEL t{0}; x IS_A; END t{0};", 2000)),
             mentions("over 1000 definitions have errors"));
}

TEST_CASE("loops and calls without end are stopped") {
  const auto is_stopped = mentions("turns, which is the limit");
  CHECK_THAT(refusal_of(model("", "WHILE TRUE DO WHILE TRUE DO BREAK; END WHILE; END WHILE;")),
             is_stopped);
  CHECK_THAT(
      refusal_of(model("", numbered("FOR i{0} IN [1..9] DO ", 20) + numbered("END FOR;", 20))),
      is_stopped);
  CHECK_THAT(
      refusal_of(model("x[1..999] IS_A factor;", "WHILE TRUE DO x[1..999] := 1; END WHILE;")),
      is_stopped);
  CHECK_THAT(refusal_of(model("y IS_A factor; y = SUM[SUM[y | i IN [1..9999]] | j IN [1..9999]];")),
             is_stopped);
  CHECK_THAT(refusal_of("MODEL m; METHODS METHOD f0; END f0;" +
                        numbered("METHOD f{0}; RUN f{1}; RUN f{1}; END f{0};", 60) +
                        "METHOD on_load; RUN f60; END on_load; END m;"),
             is_stopped);
}

TEST_CASE("long chains of parts, merges and constants work in either direction") {
  const std::string link =
      "MODEL end; END end; MODEL link REFINES end; next IS_A end; x IS_A factor; x = 3; END link;";
  const std::string each = "FOR k IN [1..49999] CREATE ";
  CHECK(Script(link + model("r[1..50000] IS_A link;" + each +
                            "r[k].next, r[k + 1] ARE_THE_SAME; END FOR;"))["r[7].x"] == 3);
  CHECK(Script(model("x[1..50000] IS_A factor; x[1] = 2;" + each +
                     "x[k + 1], x[k] ARE_THE_SAME; END FOR;"))["x[50000]"] == 2);
  CHECK(Script(model("c[1..50000] IS_A integer_constant; c[50000] :== 1;" + each +
                     "c[k] :== c[k + 1] + 1; END FOR;"))["c[1]"] == 50000);
}

TEST_CASE("files may require each other") {
  const ScratchFolder folder;
  folder.write("a.a4l", R"(REQUIRE "b.a4l"; REQUIRE "atoms.a4l"; MODEL a; x IS_A factor; END a;)");
  folder.write("b.a4l", R"(REQUIRE "a.a4l"; REQUIRE "b.a4l";)");
  CHECK(open_model(folder.path() / "a.a4l", "")->system().variable_count == 1);
}

TEST_CASE("a value that is not a number never passes for a solution") {
  const std::string body = "x, p IS_A factor; x = 2 * p;";
  for (const char* step : {"p := ln(-1);", "p := 1.0 / 0;", "x.lower_bound := ln(-1);"}) {
    const Script script(model(body, std::string("FIX p; ") + step));
    CHECK(script.report.status != Status::Converged);
    CHECK_FALSE(script.report.diagnosis.empty());
  }
}

}  // namespace qrcuda::test
