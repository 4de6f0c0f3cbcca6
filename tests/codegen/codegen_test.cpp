#include <algorithm>
#include <random>

#include "codegen/cuda_source.hpp"
#include "codegen/program_builder.hpp"
#include "core/system/point.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/cpu/tape_cache.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {
namespace {

// One row of variables x(0), x(1)..., which must first appear in that order.
class OneRow {
 public:
  OneRow(const Term& term, const std::vector<double>& values) : problem_({term}, values) {}

  const Form& form() const { return problem_.system.forms.back(); }

  std::vector<double> run(const codegen::Tape& tape,
                          const cpu::InstructionSet& set = cpu::instruction_sets().front()) const {
    cpu::Machine machine(set);
    machine.begin(tape);
    for (Index slot = 0; slot < form().variable_slots; ++slot) {
      machine[slot][0] = problem_.state.value[form().variables[slot]];
      machine.pad(slot, 1);
    }
    machine.run(tape, 1);
    std::vector<double> outputs;
    for (const Index output : tape.outputs) outputs.push_back(machine[output][0]);
    return outputs;
  }

  // The value, the size and the derivatives.
  std::vector<double> fast(const cpu::InstructionSet& set = cpu::instruction_sets().front()) {
    return run(tapes_.gradient(0, Flags(form().variable_slots, 1)), set);
  }
  std::vector<double> slow() const {
    reference::RowEvaluator evaluator;
    const double value =
        reference::SystemPoint(problem_.system, problem_.state.value).row(0, evaluator).value;
    std::vector<double> outputs{value, evaluator.carried_size(form())};
    for (Index slot = 0; slot < form().variable_slots; ++slot) {
      outputs.push_back(evaluator.slope(form(), slot));
    }
    return outputs;
  }
  const codegen::Tape* direct() { return tapes_.direct(0, 0); }

 private:
  Problem problem_;
  cpu::TapeCache tapes_{problem_.system};
};

long operations(const Term& term, Op op) {
  const OneRow row(term, {1, 1, 1});
  const codegen::Program program =
      codegen::residual_program(row.form(), codegen::SharedConstants::Load);
  return std::ranges::count(program.code, op, &codegen::Instruction::op);
}

Term random_term(std::mt19937& random, int depth) {
  if (depth == 0) {
    const std::vector<Term> leaves{x(0), x(1), x(2), x(0), x(1), x(2), 0, 1, -1, 0.75, 2.5};
    return leaves[random() % leaves.size()];
  }
  const auto operand = [&] { return random_term(random, static_cast<int>(random() % depth)); };
  const Term a = random_term(random, depth - 1);
  const Term b = operand();
  switch (random() % 10) {
    case 0: return call(Op::Neg, a);
    case 1: return b - a;
    case 2: return a / (2 + pow(b, 2));
    case 3: return call(Op::Sin, a) * a;
    case 4: return if_else(b > 0.1, sqrt(b) * a, operand());
    case 5: return {Op::Sum, {b, a, operand()}};
    case 6: return a - b;
    case 7: return b * a;
    default: return a + b * operand();
  }
}

// Within what a change in the last place of the base would make, and the result's own rounding.
bool is_power(double found, double base, double exponent) {
  const double wanted = std::pow(base, exponent);
  if (std::isnan(wanted)) return std::isnan(found);
  const double places = 2 + (std::fabs(exponent) < 16 ? 2 * std::fabs(exponent) : 0);
  return found == wanted || std::fabs(found - wanted) <= places * 0x1p-52 * std::fabs(wanted);
}

}  // namespace

TEST_CASE("every operator has the right value and slope, in every instruction set") {
  std::mt19937 random(6);
  for (const OperatorCase& item : operator_cases()) {
    std::uniform_real_distribution<> range(item.low, item.high);
    for (int trial = 0; trial < 12; ++trial) {
      const double a = range(random);
      const double b = range(random);
      CAPTURE(item.name, a, b);
      constexpr long double h = 1e-7L;
      const std::vector<long double> wanted{
          item.value(a, b), (item.value(a + h, b) - item.value(a - h, b)) / (2 * h),
          (item.value(a, b + h) - item.value(a, b - h)) / (2 * h)};
      OneRow row(0 * x(0) + 0 * x(1) + item.term, {a, b});
      std::vector<std::vector<double>> results{row.slow()};
      for (const cpu::InstructionSet& set : cpu::instruction_sets()) {
        results.push_back(row.fast(set));
      }
      for (const std::vector<double>& found : results) {
        REQUIRE(found[0] == Approx(double(wanted[0])).epsilon(1e-14).margin(1e-15));
        REQUIRE(found[1] == Approx(results[0][1]).epsilon(1e-14));
        REQUIRE(found[2] == Approx(double(wanted[1])).epsilon(1e-7).margin(1e-9));
        REQUIRE(found[3] == Approx(double(wanted[2])).epsilon(1e-7).margin(1e-9));
      }
    }
  }
}

TEST_CASE("powers are right to their last places, over the whole range") {
  const OneRow row(pow(x(0), x(1)) + pow(x(0), x(2)) + pow(x(1), x(2)), {1, 1, 1});
  codegen::ProgramBuilder builder;
  builder.add_form(row.form(), codegen::SharedConstants::Inline);
  std::vector<codegen::Value> powers;
  for (codegen::Value value = 0; powers.size() < 3; ++value) {
    if (builder[value].op == Op::Pow) powers.push_back(value);
  }
  const codegen::Tape tape = codegen::make_tape(builder.finish(powers), row.form());
  CHECK(std::ranges::count(tape.steps, codegen::Tape::Shape::SameBase,
                           &codegen::Tape::Step::shape) == 1);
  std::mt19937 random(8);
  std::uniform_real_distribution<> unit(-1, 1);
  const std::array odd{0.0, 1.0, -1.0, 2.0, -3.0, 1e-310, 1e308, infinity, -infinity, not_a_number};
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<double> at{std::exp(700 * std::pow(unit(random), 5)), 20 * unit(random),
                           3 * unit(random)};
    for (double& value : at) value = random() % 6 == 0 ? odd[random() % odd.size()] : value;
    CAPTURE(at);
    const OneRow moved(x(0) + x(1) + x(2), at);
    for (const cpu::InstructionSet& set : cpu::instruction_sets()) {
      const std::vector<double> found = moved.run(tape, set);
      REQUIRE(is_power(found[0], at[0], at[1]));
      REQUIRE(is_power(found[1], at[0], at[2]));
      REQUIRE(is_power(found[2], at[1], at[2]));
    }
  }
}

TEST_CASE("a whole power of a whole number is exact") {
  for (const cpu::InstructionSet& set : cpu::instruction_sets()) {
    for (int n = 0; n < 16; ++n) {
      CHECK(OneRow(pow(x(0), x(1)), {2, double(n)}).fast(set)[0] == 1 << n);
    }
  }
}

TEST_CASE("a division becomes a product only where that is exact") {
  CHECK(OneRow(x(0) / 49, {49}).fast()[0] == 1);
  CHECK(OneRow(x(0) / -8, {3}).fast()[0] == -0.375);
  CHECK(OneRow(x(0) / 0x1p-1070, {0x1p-1070}).fast()[0] == 1);
}

TEST_CASE("random expressions survive simplification and register allocation") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 500; ++trial) {
    CAPTURE(trial);
    OneRow row(random_term(random, 6), {0.37, -1.21, 0.83});
    const std::vector<double> wanted = row.slow();
    const std::vector<double> found = row.fast();
    for (size_t k = 0; k < wanted.size(); ++k) {
      if (k != 1) REQUIRE(found[k] == Approx(wanted[k]).epsilon(1e-9).margin(1e-9));
    }
    // Constants that fold may cancel first.
    REQUIRE(found[1] <= wanted[1] * (1 + 1e-12));
  }
}

TEST_CASE("kinks and infinite slopes have their stated derivatives") {
  const std::vector<std::tuple<Term, double, double>> cases{{call(Op::Abs, x(0)), 0, 1},
                                                            {sqrt(x(0)), 0, steep_slope},
                                                            {call(Op::Cbrt, x(0)), 0, steep_slope},
                                                            {pow(x(0), 0.7), 0, steep_slope},
                                                            {pow(x(0), 1.5), 0, 0},
                                                            {pow(x(0), 2.2), 0, 0},
                                                            {pow(x(0), 3), -2, 12},
                                                            {pow(x(0), 40), -1, -40},
                                                            {pow(0, x(0)), 2, 0},
                                                            {call(Op::Asin, x(0)), 1, steep_slope},
                                                            {call(Op::Hold, x(0)) * x(0), 3, 3},
                                                            {{Op::Max, {x(0), 1}}, 1, 1}};
  for (const auto& [term, at, slope] : cases) {
    OneRow row(term, {at});
    CHECK(row.fast()[2] == slope);
    CHECK(row.slow()[2] == slope);
  }
}

TEST_CASE("nothing hides an undefined operand") {
  const Term bad = log(x(0));
  for (const Term& term : {0 * bad, bad - log(x(0)), Term(Op::Min, {bad, 1}),
                           Term(Op::Max, {1, bad}), if_else(bad > 0, 1, 2), call(Op::Not, bad)}) {
    OneRow row(term, {-1});
    CHECK(std::isnan(row.fast()[0]));
    CHECK(std::isnan(row.slow()[0]));
  }
  CHECK(std::isnan(OneRow(exp(-1 / x(0)), {0}).slow()[0]));
}

TEST_CASE("common subexpressions are computed once, and identities not at all") {
  CHECK(operations(exp(x(0) * x(1)) + exp(x(1) * x(0)), Op::Exp) == 1);
  CHECK(operations(log(2.5 * x(0)) * log(2.5 * x(0)), Op::Log) == 1);
  CHECK(operations(1 * x(0) + -1 * x(1) - 0, Op::Mul) == 0);
  CHECK(operations(1 * x(0) + -1 * x(1) - 0, Op::Sub) == 1);
}

TEST_CASE("linear and invertible forms are solved directly") {
  const std::vector<std::tuple<Term, double, double>> cases{
      {3 * x(0) - 1e-30, 0.5, 1e-30 / 3},
      {2 * x(0) + 5 * x(0) - 1e-30, 0.5, 1e-30 / 7},
      {log(2 / x(0)) - 1, 9, 2 / std::exp(1)},
      {pow(x(0) - 1, 2) - 4, 0, -1},
      {pow(x(0) - 1, 2) - 4, 2, 3},
      {pow(x(0), 3) + 8, 1, -2},
      {call(Op::Abs, x(0)) - 2, -9, -2},
      {pow(10, x(0)) - 1000, 0, 3},
      {5 - pow(x(0), 0.25), 1, 625}};
  for (const auto& [term, start, root] : cases) {
    OneRow row(term, {start});
    REQUIRE(row.direct() != nullptr);
    const std::vector<double> found = row.run(*row.direct());
    CHECK(found[0] == Approx(root).epsilon(1e-14));
  }
  CHECK(OneRow(x(0) * exp(x(0)) - 1, {0}).direct() == nullptr);
  CHECK(OneRow(call(Op::Sin, x(0)) - 0.5, {0}).direct() == nullptr);
}

TEST_CASE("CUDA source depends on shapes alone, and remarks stay comments") {
  const Problem one({2.5 * exp(x(0)) - 3}, {0});
  const Problem other({7.25 * exp(x(1)) - 4}, {0, 0});
  std::vector forms{codegen::DeviceForm(one.system.forms[0])};
  const std::string source = codegen::cuda_source(forms);
  CHECK(source == codegen::cuda_source(std::vector{codegen::DeviceForm(other.system.forms[0])}));
  CHECK_THAT(source, mentions(" = call_exp(x0);"));
  forms[0].remark = "a\n#error b\\";
  CHECK_THAT(codegen::cuda_source(forms), mentions("\n// \"a\\n#error b\\\\\"\n"));
}

TEST_CASE("a size carries cancellation through functions") {
  CHECK(OneRow(log(call(Op::Tanh, x(0))), {30}).fast()[1] == Approx(1));
  CHECK(OneRow(sqrt(x(0) - x(1)), {1e6 + 4, 1e6}).fast()[1] == Approx(1e6 + 2));
  CHECK(OneRow((x(0) - 3) * (x(0) - 3), {3 + 1e-9}).fast()[1] == Approx(6e-9).epsilon(1e-6));
}

}  // namespace qrcuda::test
