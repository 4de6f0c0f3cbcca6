#include <bit>
#include <numeric>
#include <random>

#include "kernels/cpu/scenario_engine.hpp"
#include "kernels/cpu/shared_calls.hpp"
#include "kernels/cpu/term_kernels.hpp"
#include "kernels/cpu/tile_kernels.hpp"
#include "kernels/reference/backend.hpp"
#include "solver/parametric/hermite.hpp"
#include "tests/backend_checks.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {
namespace {

// Five rows for each tray. They repeat calls, also through an intermediate and within other calls,
// and the last one has calls that only look like the others' in some trays.
Problem trays_with_common_calls(Index trays, std::mt19937& random) {
  constexpr Index width = 5;
  std::uniform_real_distribution<> uniform(0.5, 1.5);
  SystemBuilder builder(width * trays);
  for (Index first = 0; first < width * trays; first += width) {
    const Term t = x(first), next = x((first + width) % (width * trays));
    const double critical = 1 + uniform(random), exponent = uniform(random);
    const Term reduced = pow(1 - t / (2 * critical), exponent), rate = exp(-1 / t);
    const Term defined = x(builder.define((rate * x(first + 1)).expression()));
    const Term unlike = pow(1 - t / (2 * critical), first % 3 == 1 ? 0.3 : exponent);
    for (const Term& row : {t - next * reduced + x(first + 4), x(first + 1) * log(1 + reduced) - t,
                            x(first + 2) + 3 * t - log(1 + reduced) * exp(defined),
                            x(first + 3) / rate - exp(defined) + exp(-1 / next) - x(first + 2),
                            x(first + 4) - unlike * call(Op::Sin, x(first + 3))})
      builder.add_equation(row.expression());
  }
  std::vector<double> start(size_t(width) * trays);
  for (double& value : start) value = uniform(random);
  return {std::move(builder).finish(), start};
}

void check_array(scenarios::Engine& engine, int lane, int array, std::span<const double> wanted) {
  std::vector<int> slots(wanted.size());
  std::iota(slots.begin(), slots.end(), array);
  std::vector<double> found(wanted.size());
  std::vector<double*> results(lane + 1);
  results[lane] = found.data();
  engine.read(slots, results);
  for (size_t k = 0; k < wanted.size(); ++k)
    REQUIRE(found[k] == Approx(wanted[k]).epsilon(1e-11).margin(1e-12));
}

// With tapes, and with machine code for each instruction set. Each lane stands a little off the
// last one.
void check_tile_against_reference(const WholeBatch& whole) {
  scenarios::Plan plan(whole.batch, whole.box);
  plan.elimination.slot_count = plan.at.count;
  cpu::TapeCache tapes(*whole.batch.system);
  const int vector_bytes = GENERATE(0, 32, 64);
  if (vector_bytes > cpu::NativeCode::best_vector_bytes()) return;
  cpu::ScenarioPasses passes(whole.batch, plan.at, tapes, vector_bytes);
  const auto engine = cpu::make_scenario_engine(plan, passes);
  const int lanes = std::min(engine->capacity, 3 * engine->width);
  std::vector<std::vector<double>> starts(lanes, whole.point);
  std::vector<scenarios::Predictor> pointers;
  for (int lane = 0; lane < lanes; ++lane) {
    for (double& value : std::span(starts[lane]).first(whole.batch.size()))
      value *= 1 - 1e-7 * lane;
    pointers.push_back({starts[lane].data()});
    engine->scalar(lane, scenarios::Start) = lane;
  }
  const auto plain = reference::make_backend()->make_evaluator(whole.batch, whole.box, 1);
  for (const auto need :
       {scenarios::Residuals, scenarios::Slopes, scenarios::Sizes, scenarios::Jacobian}) {
    engine->begin(lanes, pointers);
    engine->evaluate(need);
    for (int lane = 0; lane < lanes; ++lane) {
      plain->set_point(std::span(starts[lane]).first(whole.point.size()));
      const RowValues wanted = plain->linearize(Flags(whole.batch.block_count(), 1));
      check_array(*engine, lane, plan.at.point, wanted.point);
      check_array(*engine, lane, plan.at.residual, wanted.residual);
      if (has_sizes(need)) check_array(*engine, lane, plan.at.size, wanted.size);
      if (has_slopes(need)) check_array(*engine, lane, plan.at.jacobian, wanted.jacobian);
    }
  }
}

// All of a tile's slots after an evaluation, as bits, with every NaN alike.
std::vector<std::uint64_t> evaluated(const WholeBatch& whole, std::span<const double> point,
                                     int vector_bytes) {
  scenarios::Plan plan(whole.batch, whole.box);
  plan.elimination.slot_count = plan.at.count;
  cpu::TapeCache tapes(*whole.batch.system);
  cpu::ScenarioPasses passes(whole.batch, plan.at, tapes, vector_bytes);
  const auto engine = cpu::make_scenario_engine(plan, passes);
  const std::vector<scenarios::Predictor> starts{{point.data()}};
  engine->begin(engine->width, starts);
  engine->evaluate(scenarios::Jacobian);
  std::vector<int> slots(plan.at.count);
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<double> numbers(slots.size());
  engine->read(slots, std::array{numbers.data()});
  std::vector<std::uint64_t> bits;
  for (const double number : numbers)
    bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(number) ? not_a_number : number));
  return bits;
}

}  // namespace

TEST_CASE("machine code gives the very bits that tapes do, at the ends of domains too") {
  std::mt19937 random(GENERATE(range(1, 7)));
  const Problem problem = every_operator(5);
  const WholeBatch whole(problem);
  const std::array odd{0.0, 1.0, -1.0, 0.5, 1e-300, 1e300, -3.0, not_a_number};
  std::vector<double> point = whole.point;
  for (double& value : point) value = random() % 3 == 0 ? value : odd[random() % odd.size()];
  for (int bytes = 32; bytes <= cpu::NativeCode::best_vector_bytes(); bytes *= 2)
    CHECK(evaluated(whole, point, bytes) == evaluated(whole, point, 0));
}

TEST_CASE("a row with more values than the processor has registers is evaluated right") {
  Term product = x(0);
  for (Index k = 1; k < 150; ++k) product = product * (1 + 0.1 * sqrt(x(k))) + 0.01 * exp(x(k - 1));
  std::vector<Term> rows{product};
  for (Index k = 1; k < 150; ++k) rows.push_back(x(k) * x(k - 1) - 1);
  const Problem problem(rows, std::vector<double>(150, 0.25));
  check_tile_against_reference(WholeBatch(problem));
}

TEST_CASE("a tile evaluates every operator as the reference does") {
  const Problem problem = every_operator(19);
  check_tile_against_reference(WholeBatch(problem));
}

TEST_CASE("a tile evaluates a network term by term as the reference does whole") {
  const Problem problem = networks(1);
  const WholeBatch whole(problem, true);
  REQUIRE(cpu::RareForms(problem.system, cpu::groups_of(whole.batch)).split);
  check_tile_against_reference(whole);
}

TEST_CASE("rows share the calls that they have in common, and no others") {
  std::mt19937 random(GENERATE(range(1, 4)));
  const Index trays = GENERATE(3, 16, 37);
  const Problem problem = trays_with_common_calls(trays, random);
  const WholeBatch whole(problem);
  const auto program_of = [&](const Group& group) {
    return codegen::residual_program(problem.system.forms[group.form],
                                     codegen::SharedConstants::Inline);
  };
  // The power, its logarithm, the rate, the exponential of the intermediate, and the unlike powers.
  CHECK(cpu::share_calls(problem.system, cpu::groups_of(whole.batch), program_of).cell_count ==
        4 * trays + trays / 3);
  check_tile_against_reference(whole);
}

TEST_CASE("a hermite follows a quintic exactly, and without its third knot a cubic") {
  using parametric::Knot, parametric::hermite_through;
  std::mt19937 random(GENERATE(range(1, 10)));
  const bool has_third = GENERATE(false, true);
  std::array<double, 6> terms{};
  for (size_t k = 0; k < (has_third ? 6 : 4); ++k)
    terms[k] = std::uniform_real_distribution(-1.0, 1.0)(random);
  const auto knot = [&](double d) {
    Knot own{d, 0, 0};
    for (size_t k = terms.size(); k-- > 0;)
      own = {d, own.value * d + terms[k], own.slope * d + own.value};
    return own;
  };
  const auto third = has_third ? std::optional(knot(GENERATE(-1.3, 2.0))) : std::nullopt;
  const auto hermite = hermite_through(knot(0), knot(1), third);
  for (size_t k = 0; k < hermite.size(); ++k)
    CHECK(hermite[k] == Approx(terms[k + 2]).margin(1e-12));
}

}  // namespace qrcuda::test
