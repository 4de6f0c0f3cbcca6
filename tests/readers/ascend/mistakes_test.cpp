#include <regex>

#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

using Edits = std::vector<std::pair<std::string, std::string>>;

const std::string tank = R"(MODEL tank;
  T IS_A temperature;
  P IS_A pressure;
  x[1..3] IS_A factor;
  law: P = 2 {bar} * T / 300 {K};
  FOR i IN [1..3] CREATE
    e[i]: x[i] = i^2;
  END FOR;
METHODS
  METHOD on_load;
    FIX T;
    T := 300 {K};
  END on_load;
END tank;
)";

// What the user is told of the tank after these replacements.
std::string told(const Edits& edits) {
  std::string text = tank;
  for (const auto& [right, wrong] : edits) text.replace(text.find(right), right.size(), wrong);
  try {
    return said(Script(text).report);
  } catch (const InputError& error) {
    return error.what();
  }
}

// "line:column" of each mistake.
std::string places_in(const std::string& message) {
  const std::regex place(R"(m\.a4c:(\d+:\d+): )");
  std::string places;
  for (std::sregex_iterator found(message.begin(), message.end(), place), end; found != end;
       ++found)
    places += (places.empty() ? "" : " ") + found->str(1);
  return places;
}

bool is_told_of_integration(const Script& script) {
  return script.report.status == Status::Unsupported &&
         script.report.diagnosis[0].message.starts_with("This model has derivatives");
}

}  // namespace

TEST_CASE("a missing semicolon is shown where it is missing") {
  const std::string message =
      told({{"temperature;", "temperature (* hot *)"}, {"FIX T;", "FIX T"}});
  CHECK(places_in(message) == "3:21 12:10");
  CHECK_THAT(message, mentions("expected ';' here\n      FIX T\n           ^"));
}

TEST_CASE("one run shows several mistakes, in the order of the text") {
  CHECK(places_in(told({{"pressure", "presure"}, {"i^2", "i**2"}, {"T :=", "T ="}})) ==
        "4:10 8:20 13:5");
  CHECK(places_in(told({{"* T", "* Tank"}, {"i^2", "x[i+1]"}})) == "6:22 8:19");
}

TEST_CASE("one mistake is shown once, with its likely cure") {
  const std::vector<std::pair<Edits, std::string>> cases{
      {{{"* T", "* y"}, {"i^2", "y"}}, "tank has no part y; declare it with IS_A"},
      {{{"* T", "* t"}}, "did you mean T?"},
      {{{"i^2", "pi"}}, "write 1 {PI}"},
      {{{"i^2", "x[i-1]"}}, "x has no element 0, only [1..3]"},
      {{{"i^2", "i**2"}}, "a power is written x^2"},
      {{{"i^2", "1,5"}}, "the decimal mark is a point"},
      {{{"i^2", "SUM(x)"}}, "write SUM[x[i] | i IN [1..n]]"},
      {{{"i^2", "log(i)"}}, "write ln or log10"},
      {{{"i^2", "der(x[i])"}}, "does not integrate"},
      {{{"T IS_A", "T is_a"}}, "write IS_A"},
      {{{"T IS_A temperature", "temperature T"}}, "a declaration is written T IS_A temperature"},
      {{{"law:", "law"}}, "a label is followed by ':'"},
      {{{"law:", "// law\n"}}, "a comment is written (* like this *)"},
      {{{"P =", "P =="}}, "an equation is written with ="},
      {{{"{bar}", "{m3}"}}, "write m^3"},
      {{{"FOR i IN", "for i in"}}, "write FOR in place of for"},
      {{{"[1..3] CREATE", "1..3 CREATE"}}, "write FOR i IN [1..n]"},
      {{{"x[1..3]", "x(1)"}}, "subscripts as in x[1..n]"},
      {{{"T IS_A", "IN, T IS_A"}}, "a keyword cannot be a name"},
      {{{"FIX T;", "FIX T = 1 {K};"}}, "is assigned in a method with :="},
      {{{"P =", "P =>"}}, "write >="},
      {{{"{bar}", "{kJ/kg K}"}}, "units are joined by * or /"},
      {{{"CREATE", "DO"}}, "DO is for methods"},
      {{{"END FOR;", ""}}, "7:3: this FOR has no END FOR"},
      {{{"END on_load;", ""}}, "this method has no END on_load"},
      {{{"law:", "FIX T; law:"}}, "move it into a method"},
      {{{"FIX T;", "y IS_A factor;"}}, "move it above METHODS"},
      {{{":= 300 {K}", ":= 300 K"}}, "units go in braces, as in 300 {K}"},
      {{{":= 300 {K}", ":= 25 {C}"}}, "write {degC}"},
      {{{"FIX T;", "P := 1 {kg/h};"}},
       "1 {kg/h} has the wrong dimension: it needs units like {bar}"}};
  for (const auto& [edits, words] : cases) {
    const std::string message = told(edits);
    INFO(message);
    CHECK_THAT(message, mentions(words));
    CHECK(places_in(message).find(' ') == std::string::npos);
  }
}

TEST_CASE("a flood of mistakes is cut short") {
  std::string body;
  for (int k = 0; k < 50; ++k) body += "x = ;\n";
  const std::string message = told({{"  law:", body + "law:"}});
  CHECK(std::ranges::count(message, '^') == 10);
  CHECK_THAT(message, mentions("Further mistakes are left out."));
}

TEST_CASE("a model with derivatives is told that they are not integrated") {
  const std::string text =
      model("h, rate, t IS_A factor; rate = 2 - h;", "DER(rate, h); INDEPENDENT t;");
  CHECK(is_told_of_integration(Script(text)));
  CHECK_FALSE(is_told_of_integration(Script(text, "on_load; FIX rate := 0; SOLVE")));
  CHECK_FALSE(is_told_of_integration(Script(model("h, rate IS_A factor; rate = 2 - h;"))));
}

}  // namespace qrcuda::test
