#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <sstream>

#include "core/support/scratch_folder.hpp"
#include "core/system/point.hpp"
#include "readers/nl/names.hpp"
#include "readers/nl/reader.hpp"
#include "readers/nl/sol.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {
namespace {

// Two variables, two constraints, and `defined` defined variables.
std::string header(char encoding, int entries, int defined = 0, int byte_order = 0) {
  return fmt::format(
      "{}3 1 1 0\t# problem\n 2 2 1 0 1\n 1 0\n 0 0\n 2 0 0\n 0 0 {} 1\n 0 0 0 0 0\n {} 0\n 0 0\n"
      " 0 {} 0 0 0\n",
      encoding, byte_order, entries, defined);
}

// Semicolons stand for line ends.
std::string lines(std::string text) {
  std::ranges::replace(text, ';', '\n');
  return text;
}

// v2 = 3 x0 + x1^2;  v2 * x0 + 5 x1 = 7;  1 <= x0 - x1 <= 4.
const std::string body =
    "S4 1 scaling_factor;1 0.01;S1 1 scaling_factor;0 1000;S0 1 other;0 3;V2 1 0;0 3.0;o5;v1;s2;"
    "C0;o2;v2;v0;C1;n0.0;O0 0;n1.0;d1;0 0.5;x2;0 2.0;1 -1.5;r;4 7.0;0 1.0 4.0;b;2 0.0;1 9.0;k1;2;"
    "J0 2;0 0.0;1 5.0;J1 2;0 1.0;1 -1.0;";

std::string text_model() { return header('g', 4, 1) + lines(body); }

// The same items in the binary encoding; a number with a point is a double.
std::string binary_model(bool big_endian) {
  std::string bytes = header('b', 4, 1, big_endian ? 2 : 1);
  const auto put = [&](auto value) {
    std::string raw(sizeof value, '\0');
    std::memcpy(raw.data(), &value, sizeof value);
    if (big_endian) std::ranges::reverse(raw);
    bytes += raw;
  };
  std::istringstream input(lines(body));
  char segment = 0;
  for (std::string line; std::getline(input, line);) {
    const char letter = line[0];
    const bool has_letter = std::isalpha(letter) != 0;
    if (has_letter) segment = letter;
    if (has_letter || segment == 'r' || segment == 'b') {
      bytes += letter;
      line.erase(0, 1);
    }
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (std::isalpha(word[0]) != 0) {
        put(std::int32_t(word.size()));
        bytes += word;
      } else if (word.find('.') != std::string::npos) {
        put(std::stod(word));
      } else if (letter == 's') {
        put(std::int16_t(std::stoi(word)));
      } else {
        put(std::int32_t(std::stoi(word)));
      }
    }
  }
  return bytes;
}

double row_value(const nl::Model& model, Index row) {
  reference::RowEvaluator evaluator;
  return reference::SystemPoint(model.system, model.state.value).row(row, evaluator).value;
}

void check_model(const nl::Model& model) {
  CHECK(model.state.value == std::vector<double>{2, -1.5});
  CHECK(model.state.lower == std::vector<double>{0, -infinity});
  CHECK(model.state.upper == std::vector<double>{infinity, 9});
  CHECK(model.state.nominal == std::vector<double>{1, 100});
  CHECK(model.state.equation_nominal == std::vector<double>{0.001, 1});
  CHECK(model.system.intermediate_count() == 1);
  CHECK(row_value(model, 0) == 2);
  CHECK(row_value(model, 1) == 3.5);
  REQUIRE(model.system.inequalities.size() == 1);
  CHECK(model.system.inequalities[0].upper == 4);
  CHECK(model.objective_variables.empty());
}

// With x0 = 0.5 and x1 = 2.
nl::Model with_expression(const std::string& expression) {
  return nl::parse(
      "m.nl", header('g', 0) + lines("C0;" + expression + ";C1;n0;x2;0 0.5;1 2;r;4 0;4 0;b;3;3;"));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

TEST_CASE("text and binary files give the same model") {
  check_model(nl::parse("m.nl", text_model()));
  check_model(nl::parse("m.nl", binary_model(false)));
  check_model(nl::parse("m.nl", binary_model(true)));
}

TEST_CASE("a text file reads the same however it was saved") {
  const std::string clean = text_model();
  check_model(nl::parse("m.nl", "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n")));
  check_model(nl::parse("m.nl", replaced(clean, "\n", "\t# caf\xE9\n")));
  check_model(nl::parse("m.nl", replaced(clean, "\nC", "\n\n  C") + "\n\n"));
  check_model(nl::parse("m.nl", clean.substr(0, clean.size() - 1)));
}

TEST_CASE("each opcode means what the format says") {
  const double a = 0.5;
  const std::vector<std::pair<std::string, double>> cases{{"o0;v0;v1", 2.5},
                                                          {"o1;v0;v1", -1.5},
                                                          {"o2;v0;v1", 1},
                                                          {"o3;v0;v1", 0.25},
                                                          {"o5;v0;v1", 0.25},
                                                          {"o11;3;v1;v0;n1", 0.5},
                                                          {"o12;3;v0;v1;n1", 2},
                                                          {"o12;1;v0", 0.5},
                                                          {"o13;v0", 0},
                                                          {"o14;v0", 1},
                                                          {"o15;o16;v0", 0.5},
                                                          {"o20;n0;v0", 1},
                                                          {"o21;n0;v0", 0},
                                                          {"o22;v0;v0", 0},
                                                          {"o23;v0;v0", 1},
                                                          {"o24;v0;v1", 0},
                                                          {"o28;v1;v0", 1},
                                                          {"o29;v0;v1", 0},
                                                          {"o30;v0;v1", 1},
                                                          {"o34;v0", 0},
                                                          {"o35;v0;v1;n7", 2},
                                                          {"o37;v0", std::tanh(a)},
                                                          {"o38;v0", std::tan(a)},
                                                          {"o39;v0", std::sqrt(a)},
                                                          {"o40;v0", std::sinh(a)},
                                                          {"o41;v0", std::sin(a)},
                                                          {"o42;v0", std::log10(a)},
                                                          {"o43;v0", std::log(a)},
                                                          {"o44;v0", std::exp(a)},
                                                          {"o45;v0", std::cosh(a)},
                                                          {"o46;v0", std::cos(a)},
                                                          {"o47;v0", std::atanh(a)},
                                                          {"o48;v0;v1", std::atan2(a, 2)},
                                                          {"o49;v0", std::atan(a)},
                                                          {"o50;v0", std::asinh(a)},
                                                          {"o51;v0", std::asin(a)},
                                                          {"o52;v1", std::acosh(2)},
                                                          {"o53;v0", std::acos(a)},
                                                          {"o54;3;v0;v1;l4", 6.5},
                                                          {"o54;0", 0},
                                                          {"o70;3;v0;v1;n0", 0},
                                                          {"o71;3;n0;n0;v0", 1},
                                                          {"o76;v1;n3", 8},
                                                          {"o77;v0", 0.25},
                                                          {"o78;n3;v1", 9}};
  for (const auto& [expression, value] : cases) {
    CAPTURE(expression);
    CHECK(row_value(with_expression(expression), 0) == Approx(value).epsilon(1e-14));
  }
}

TEST_CASE("nesting has no limit") {
  std::string expression;
  for (int k = 0; k < 200'000; ++k) expression += "o16;";
  CHECK(row_value(with_expression(expression + "v1"), 0) == 2);
}

TEST_CASE("a piecewise-linear term is 0 at 0, and has no end") {
  // Slopes of 3, 1, 7 and -2, of which the third has no width.
  nl::Model model = with_expression("o64;4;n3;n-1;s1;l4;n7;n4;n-2;v0");
  for (const auto& [at, value] : {std::pair(0.5, 0.5), {-100, -298}, {4, 4}, {1000, -1988}}) {
    model.state.value[0] = at;
    CHECK(row_value(model, 0) == Approx(value).epsilon(1e-13));
  }
  CHECK(row_value(with_expression("o64;2;n1;n1;n5;v1"), 0) == Approx(6));
  CHECK_THROWS_WITH(with_expression("o64;3;n1;n2;n1;n1;n1;v0"), mentions("breakpoint"));
  CHECK_THROWS_WITH(with_expression("o64;2;n1;v0"), mentions("expected a slope"));
}

TEST_CASE("a complementarity row is 0 just where its condition holds") {
  const auto row_at = [](const std::string& bounds, double variable, double body_value) {
    nl::Model model =
        nl::parse("m.nl", header('g', 0) + lines("C0;v1;C1;n0;r;5 3 1;4 0;b;" + bounds + ";3;"));
    CHECK(model.system.inequalities.empty());
    model.state.value = {variable, body_value};
    return model.state.included[0] != 0 ? row_value(model, 0) : 0;
  };
  for (const double body_value : {-1, 0, 1}) {
    CHECK((row_at("0 2 5", 2, body_value) == 0) == (body_value >= 0));
    CHECK((row_at("0 2 5", 3, body_value) == 0) == (body_value == 0));
    CHECK((row_at("0 2 5", 5, body_value) == 0) == (body_value <= 0));
    CHECK((row_at("1 5", 5, body_value) == 0) == (body_value <= 0));
    CHECK((row_at("3", 0, body_value) == 0) == (body_value == 0));
    CHECK(row_at("4 2", 2, body_value) == 0);
  }
  CHECK_THROWS_WITH(nl::parse("m.nl", header('g', 0) + lines("C0;v1;C1;n0;r;5 1 3;")),
                    mentions("no such variable"));
}

TEST_CASE("what qrcuda does not solve is refused by name") {
  const auto reason = [](const std::string& from, const std::string& to) {
    return nl::parse("m.nl", replaced(text_model(), from, to)).unsupported;
  };
  CHECK_THAT(reason(" 0 0 0 0 0\n", " 1 1 0 0 0\n"), mentions("2 integer variables"));
  CHECK_THAT(reason("V2", "F0 1 -1 cbrt\nV2"), mentions("imported function cbrt"));
  CHECK_THAT(reason("o2\n", "o4\n"), mentions("mod") && mentions("m.nl:23:2"));
  CHECK(nl::parse("m.nl", text_model() + "G0 1\n1 2\n").objective_variables ==
        std::vector<Index>{1});
}

TEST_CASE("a fault is reported with its place") {
  const auto parse = [](const std::string& from, const std::string& to) {
    nl::parse("m.nl", replaced(text_model(), from, to));
  };
  CHECK_THROWS_WITH(parse("v0", "v9"), mentions("m.nl:25:2: there is no variable 9"));
  CHECK_THROWS_WITH(parse("v1", "v2"), mentions("m.nl:20:2: this defined variable is used before"));
  CHECK_THROWS_WITH(parse("-1.5", "-1,5"), mentions("m.nl:34:5: expected the end of the line"));
  CHECK_THROWS_WITH(parse("-1.5", "nan"), mentions("m.nl:34:3: this value is NaN"));
  CHECK_THROWS_WITH(parse("C1", "C0"), mentions("two C segments"));
  CHECK_THROWS_WITH(parse(" 2 2 1", " 2000000000 2 1"), mentions("too short"));
  CHECK_THROWS_WITH(nl::parse("m.nl", ""), mentions("m.nl:1:1: the file is empty"));
}

TEST_CASE("a file that was cut off is never taken for a smaller model") {
  const std::string text = text_model();
  // The last number may lose its tail unnoticed.
  for (size_t size = 0; size < text.size() - 4; ++size) {
    CHECK_THROWS_AS(nl::parse("m.nl", text.substr(0, size)), InputError);
  }
  const std::string binary = binary_model(false);
  for (size_t size = 0; size < binary.size(); ++size) {
    CHECK_THROWS_AS(nl::parse("m.nl", binary.substr(0, size)), InputError);
  }
}

TEST_CASE("damaged files are read or refused, and nothing worse") {
  std::mt19937 random(5);
  int refused = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string content = trial % 2 == 0 ? text_model() : binary_model(false);
    for (int k = 0; k < 2; ++k) {
      content[random() % content.size()] = "0129-\nonvCV\xFF"[random() % 13];
    }
    try {
      nl::parse("m.nl", content);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 2000);
}

TEST_CASE("names come from files that fit, and otherwise are AMPL's") {
  const ScratchFolder folder;
  folder.write("m.col",
               "\xEF\xBB\xBF"
               "flow[a b]\r\nT\r\n");
  folder.write("m.row", "only one\n");
  const nl::FileNames names(folder.path() / "m.nl", {.variables = 2, .constraints = 2});
  CHECK(names.variable(0) == "flow[a b]");
  CHECK(names.variable(1) == "T");
  CHECK(names.equation(1) == "_scon[2]");
  REQUIRE(names.warnings().size() == 1);
  CHECK_THAT(names.warnings()[0], mentions("m.row: it has 1 name where the model has 2"));
}

TEST_CASE("a .sol file has the protocol's layout, whatever the message") {
  nl::Header head{.options = {1, 1, 0}, .variables = 2, .constraints = 3};
  const std::vector<double> values{0.1, -1e300};
  CHECK(nl::format_sol(head, "a\n\nOptions\nb", values, 0) ==
        lines("a;> Options;b;;Options;3;1;1;0;3;0;2;2;0.1;-1e+300;objno 0 0;"));
  head.options[1] = 3;
  head.bound_tolerance = 0.5;
  CHECK(nl::format_sol(head, "a", {}, 500) == lines("a;;Options;5;1;3;0;3;0;2;0;0.5;objno 0 500;"));
}

TEST_CASE("threads read a file as one does, and report the same first fault") {
  std::mt19937 random(GENERATE(range(1, 10)));
  constexpr int n = 40;
  std::vector<std::string> segments{"r;", "b;", "x1;3 0.25;"};
  for (int i = 0; i < n; ++i) {
    const size_t terms = random() % 3 == 0 ? 33 + random() % 40 : 3;  // Long sums are cut up.
    std::string sum = fmt::format("C{};o54;{};", i, terms);
    for (size_t k = 0; k < terms; ++k)
      sum += fmt::format("o2;n{}.{};v{};", random() % 9, random() % 3, random() % n);
    segments.push_back(sum);
    segments.push_back(fmt::format("J{} 1;{} -{};", i, random() % n, random() % 3));
    segments[0] += random() % 5 == 0 ? "2 1.5;" : "4 2;";
    segments[1] += i == 3 ? "4 7;" : "3;";
  }
  std::ranges::shuffle(segments, random);
  std::string text = fmt::format(
      "g3 1 1 0; {0} {0} 0 0 0; 1 0; 0 0; 2 0 0; 0 0 0 1; 0 0 0 0 0; {0} 0; 0 0; 0 0 0 0 0;", n);
  for (const std::string& segment : segments) text += segment;
  text = lines(text);
  const auto contents = [](const nl::Model& model) {
    std::vector<double> all = model.state.value;
    for (const Form& form : model.system.forms) {
      for (const Node node : form.nodes)
        all.insert(all.end(), {double(node.op), double(node.argument)});
      for (const auto* indices : {&form.rows, &form.variables})
        all.insert(all.end(), indices->begin(), indices->end());
      all.insert(all.end(), form.constants.begin(), form.constants.end());
    }
    for (const Inequality& inequality : model.system.inequalities)
      all.push_back(inequality.equation);
    return all;
  };
  const auto outcome = [&](int threads) {
    try {
      return std::pair(contents(nl::parse("m.nl", text, threads)), std::string());
    } catch (const InputError& error) {
      return std::pair(std::vector<double>(), std::string(error.what()));
    }
  };
  REQUIRE(outcome(1).first.at(3) == 7);
  for (int damage = 0; damage < 4; ++damage) {
    CHECK(outcome(3) == outcome(1));
    text[100 + random() % (text.size() - 100)] = "CJ7\n"[damage];
  }
}

TEST_CASE("a number reads the same by the short way and the long") {
  for (const std::string number : {"0", "-0", "7", "-12", "3.0", "3.05", "2.0e3", "1e2", "4.", "+5",
                                   "007", "999999999", "1234567890", "123456789012345678901.0"}) {
    const double value =
        nl::parse("m.nl", replaced(text_model(), "1 9.0", "1 " + number)).state.upper[1];
    CHECK(value == std::stod(number));
    CHECK(std::signbit(value) == number.starts_with('-'));
  }
}

}  // namespace qrcuda::test
