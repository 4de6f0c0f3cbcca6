#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

// Output k of `weigh` is (k + 1) times the sum of its numbers, each weighted by its place, plus the
// lengths of its strings.
Calls::Function find_weigh(std::string_view name, Index output, Index /*outputs*/) {
  if (name != "weigh") return nullptr;
  const auto call = [output](const ExternalFunction::Arguments& given, std::span<double> slopes,
                             std::string&) {
    double sum = 0;
    for (size_t k = 0; k < given.numbers.size(); ++k) {
      const double weight = double(k + 1) * (output + 1);
      sum += weight * given.numbers[k];
      if (!slopes.empty()) slopes[k] = weight;
    }
    for (const char* text : given.strings) sum += double(std::string_view(text).size());
    return sum;
  };
  return std::make_shared<ExternalFunction>(ExternalFunction{"weigh", call, true, -3});
}

const AscendOptions with_weigh{.functions = find_weigh};

}  // namespace

TEST_CASE("a black box gives an equation for each output, with its DATA after its inputs") {
  const std::string text =
      "MODEL fluid; name IS_A symbol_constant; k[1..2] IS_A real_constant; n IS_A integer_constant;"
      "n :== 1000; name :== 'Water'; k[1] :== 10; k[2] :== 100; END fluid;"
      "MODEL state; x[1..2], y, z IS_A factor; d IS_A fluid;"
      "box: weigh(x[1..2] : INPUT; y, z : OUTPUT; d : DATA); END state;" +
      model("a, b IS_A state;", "FIX a.x[1..2] := 1; FIX b.x[1] := 2; FIX b.z := 10865;");
  Script script(text, "", with_weigh);
  CHECK(script.report.equations == 4);
  CHECK(script["a.y"] == Approx(3 + 5430 + 5));
  CHECK(script["a.z"] == Approx(2 * (3 + 5430) + 5));
  CHECK(script["b.x[2]"] == Approx(-1));
  CHECK(script.model().names().equation(1) == "output 2 of a.box");
  CHECK(Script(text, "on_load; a.box.included := FALSE; SOLVE", with_weigh).report.equations == 2);
}

TEST_CASE("an imported function may be called within an equation") {
  Script script(model("x, y IS_A factor; fluid IS_A symbol_constant; fluid :== 'Air';"
                      "x = 2; 1 + weigh(weigh(x, y, 'Water'), x^2, fluid) = 29;"),
                "", with_weigh);
  CHECK(script["y"] == Approx(5));
  CHECK(script["weigh(x, y)"] == Approx(12));
}

TEST_CASE("a function that is not bound, or does not fit, is refused at its place") {
  const auto open = [](const std::string& body) {
    Script(model("x, y IS_A factor; c IS_A real_constant;\n" + body), "", with_weigh);
  };
  CHECK_THROWS_WITH(open("e: steam(x : INPUT; y : OUTPUT);"), mentions("m.a4c:3:4: ") &&
                                                                  mentions("--functions FILE") &&
                                                                  mentions("functions= in Python"));
  CHECK_THROWS_WITH(open("y = steam(x);"), mentions("m.a4c:3:5: ") && mentions("--functions"));
  CHECK_THROWS_WITH(open("y = weigh(x);"), mentions("takes at least 2 arguments, not 1"));
  CHECK_THROWS_WITH(open("y = x(1);"), mentions("write x[...] for an element"));
  CHECK_THROWS_WITH(open("e: weigh(x : INPUT; y : OUTPUT; c : DATA);"), mentions("c has no value"));
  CHECK_THROWS_WITH(open("e: weigh(x : INPUT; y : OUTPUT; x : DATA);"), mentions("under INPUT"));
}

}  // namespace qrcuda::test
