#include "tests/solving.hpp"

// A model for each entry of the rescue chain, which no earlier entry solves. Where two entries
// report the same name, the other one does not solve it next.
namespace qrcuda::test {
namespace {

void require_rescue(Problem problem, const std::string& method, const std::vector<double>& root) {
  const Report report = solve(problem);
  require_root(report, problem, root, 1e-6);
  REQUIRE(report.hard_blocks.size() == 1);
  CHECK(report.hard_blocks[0].method == method);
}

Problem non_negative(Problem problem) {
  problem.state.lower.assign(problem.state.lower.size(), 0);
  return problem;
}

// As switches, these would go to the interior-point method, and leave the later entries untested.
Term at_most(const Term& value, double limit) { return if_else(value > limit, limit, value); }
Term positive_part(const Term& value) { return if_else(0 > value, 0, value); }

// A packed bed with a counter-current coolant. Only its rates have a sensible start, of 0.
Problem cooled_bed() {
  constexpr Index cells = 10, width = 6;
  std::vector<Term> rows;
  std::vector<double> start;
  for (Index first = 0; first < cells * width; first += width) {
    const Term reactant = x(first), t = x(first + 1), coolant = x(first + 2);
    const Term k = x(first + 3), rate = x(first + 4), heat = x(first + 5);
    const Term reactant_in = first == 0 ? Term(1) : x(first - width);
    const Term t_in = first == 0 ? Term(300) : x(first - width + 1);
    const Term coolant_in = first == (cells - 1) * width ? Term(300) : x(first + width + 2);
    rows.insert(rows.end(), {reactant_in - reactant - rate, t_in - t + 50 * rate - heat,
                             coolant_in - coolant + heat, k - exp(20 - 6000 / t),
                             rate - k * reactant, heat - 0.5 * (t - coolant)});
    start.insert(start.end(), {1, 1, 1, 1, 0, 0});
  }
  return {rows, start};
}

// A binary column with constant molar overflow, started 250 K below its boiling points.
Problem tray_column(double reflux, double fraction) {
  constexpr Index trays = 12, feed = 6, width = 6;
  const double boil_up = reflux + 0.5;
  const auto down_from = [&](Index tray) {
    return tray < feed ? reflux : tray < trays - 1 ? reflux + 1 : 0.5;
  };
  std::vector<Term> rows;
  std::vector<double> start;
  for (Index tray = 0; tray < trays; ++tray) {
    const Index first = width * tray;
    const Term liquid = x(first), vapour = x(first + 1), t = x(first + 2);
    const Term light = x(first + 3), heavy = x(first + 4), volatility = x(first + 5);
    const Term from_above = down_from(tray - 1) * (tray == 0 ? vapour : x(first - width));
    const Term from_below = tray == trays - 1 ? Term(0) : boil_up * x(first + width + 1);
    rows.insert(rows.end(), {from_above + from_below + (tray == feed ? 0.5 : 0) -
                                 down_from(tray) * liquid - boil_up * vapour,
                             light - exp(11 - 3850 / t), heavy - exp(11 - 4200 / t),
                             liquid * light + (1 - liquid) * heavy - 1, volatility * heavy - light,
                             vapour * (1 + (volatility - 1) * liquid) - volatility * liquid});
    start.insert(start.end(), {fraction, fraction, 100, 1, 1, 1});
  }
  return {rows, start};
}

// The amplitude and rate of a decay through two readings. Too high a rate leaves almost no slope.
Problem decay_fit(double later, const std::vector<double>& start) {
  return {{x(0) * exp(0 - x(1)) - 5, x(0) * exp(-later * x(1)) - 2}, start};
}

// Prey and predators, with a little immigration.
Problem predation(double death_rate, const std::vector<double>& start) {
  const Term eaten = x(0) * x(1) / (1 + x(0));
  return non_negative(
      {{0.1 + x(0) * (1 - x(0) / 10) - eaten, 0.01 + eaten - death_rate * x(1)}, start});
}

// The balances of a cooled reactor, without dimensions. Below ignition they have a false minimum.
std::vector<Term> cooled_tank(double damkoehler, double heat, const Term& conversion,
                              const Term& t) {
  const Term rate = damkoehler * (1 - conversion) * exp(t / (1 + t / 20));
  return {rate - conversion, heat * rate - 1.3 * t};
}

// A second-order reaction in an insulated tank.
Problem adiabatic_tank(double k_at_350, double rise, const std::vector<double>& start) {
  const Term reactant = x(0), t = x(1), k = x(2), rate = x(3);
  Problem problem(
      {1 - reactant - rate, t - 300 - rise * (1 - reactant),
       k - k_at_350 * exp(10000 * (1.0 / 350 - 1 / t)), rate - k * reactant * reactant * (t / 300)},
      start);
  problem.state.lower = {0, 1, 0, 0};
  return problem;
}

// Two genes that repress each other. There are three steady states.
Problem toggle_switch(double first, double second, double power, const std::vector<double>& start) {
  return non_negative(
      {{first / (1 + pow(x(1), power)) - x(0), second / (1 + pow(x(0), power)) - x(1)}, start});
}

// The voltages of two stacked transistors, each with its gate at its drain, at a given current.
Problem transistors(double threshold, double current, const std::vector<double>& start) {
  return {{pow(positive_part(x(0) - x(1) - threshold), 2) - current,
           pow(positive_part(x(1) - threshold), 2) * (1 + 0.1 * x(0)) - current},
          start};
}

// The slope and onset of a ramp from 0 to 1, which has a given value at one time and 0.9 later.
Problem ramp_fit(double time, double value, double later, const std::vector<double>& start) {
  const auto ramp = [](double at) { return at_most(positive_part(x(0) * (at - x(1))), 1); };
  return {{ramp(time) - value, ramp(later) - 0.9}, start};
}

// A tunnel diode and a resistor, whose residuals have a false minimum at the current's peak. The
// voltage and the current are clipped at a limit.
Problem tunnel_diode(double supply, double limit, const std::vector<double>& start) {
  const Term v = at_most(x(0), limit), i = at_most(x(1), limit);
  return {{i - (17.76 * v - 103.79 * pow(v, 2) + 229.62 * pow(v, 3) - 226.31 * pow(v, 4) +
                83.72 * pow(v, 5)),
           supply - v - 1.5 * i},
          start};
}

}  // namespace

TEST_CASE("source stepping solves a bed from default values") {
  require_rescue(cooled_bed(), "source stepping", {0.07320647, 343.61205, 338.15679});
}

TEST_CASE("a pass through a column's trays gives Newton a start") {
  require_rescue(tray_column(1, 0.5), "Newton after solving unit by unit",
                 {0.9246805, 0.9707811, 351.55492});
}

TEST_CASE("homotopy finishes a column that a pass leaves too lean for Newton") {
  require_rescue(tray_column(5, 0.01), "homotopy after solving unit by unit",
                 {0.9848685, 0.9943748, 350.30591});
}

TEST_CASE("affine-invariant Newton solves a diode that starts with the whole supply across it") {
  // Its current is then over 70 orders too large.
  require_rescue({{x(1) - 1e-12 * (exp(x(0) / 0.026) - 1), 5 - x(0) - 1000 * x(1)}, {5, 0}},
                 "affine-invariant Newton", {0.5774595, 0.004422541});
}

TEST_CASE("short limited steps fit a decay that full steps overshoot") {
  require_rescue(decay_fit(2, {100, 5}), "step-limited Newton", {12.5, std::log(2.5)});
}

TEST_CASE("damped first steps ignite a reactor that has no cold steady state") {
  require_rescue({cooled_tank(0.5, 16, x(0), x(1)), {0, 0}}, "damped first steps",
                 {0.9990144, 12.29556});
}

// From these starts Newton's steps head for negative populations.
TEST_CASE("a transient of the balances as they are written settles two populations") {
  require_rescue(predation(0.8, {10, 10}), "pseudo-transient continuation", {3.921061, 3.116986});
}

TEST_CASE("a transient with the signs of the slopes settles a glut of predators") {
  require_rescue(predation(0.2, {10, 100}), "pseudo-transient continuation", {0.2410125, 1.726019});
}

TEST_CASE("long limited steps fit a decay whose rate starts a thousand times too high") {
  require_rescue(decay_fit(10, {0.1, 100}), "step-limited Newton", {5.535866, std::log(2.5) / 9});
}

TEST_CASE("tearing gives Newton a start in a flash from default values") {
  // At 1 K the vapour pressures underflow, and have no slope.
  const Term t = x(0), light_k = x(1), heavy_k = x(2), light = x(3), heavy = x(4);
  require_rescue({{light_k - exp(10 - 3000 / t) / 0.1, heavy_k - exp(11 - 4000 / t) / 0.1,
                   light * (1 + 0.5 * (light_k - 1)) - 0.5, heavy * (1 + 0.5 * (heavy_k - 1)) - 0.5,
                   light_k * light + heavy_k * heavy - light - heavy},
                  {1, 1, 1, 0.5, 0.5}},
                 "Newton after tearing", {273.3823, 3.77704, 0.2647576});
}

TEST_CASE("tearing gives limited steps a start in a recycle whose temperature has none") {
  const Term outflow = x(0), recycle = x(1), t = x(2), k = x(3);
  require_rescue(non_negative({{10 + recycle - outflow - k * outflow, recycle - 0.5 * outflow,
                                k - 0.1 * exp(20 - 7000 / t), t - 300 - 10 * k * outflow},
                               {10, 10, 0, 0}}),
                 "step-limited Newton after tearing", {19.84988, 9.924941, 300.7506});
}

// In these two, the fewest tears would replace the hot start by the cold one that the reactant's
// start implies.
TEST_CASE("tearing that keeps the given values gives Newton a start") {
  require_rescue(adiabatic_tank(100, 150, {1, 500, 0, 1}), "Newton after tearing",
                 {0.003453842, 449.4819});
}

TEST_CASE("tearing that keeps the given values gives limited steps a start") {
  require_rescue(adiabatic_tank(20, 200, {1, 450, 0, 0.5}), "step-limited Newton after tearing",
                 {0.002405288, 499.5189});
}

TEST_CASE("homotopy swings an arm round to a target behind it") {
  // The hand can go there in a straight line, but long steps run into the limits of the joints.
  const Term shoulder = x(0), forearm = x(0) + x(1);
  Problem arm({2 * call(Op::Cos, shoulder) + call(Op::Cos, forearm) + 2,
               2 * call(Op::Sin, shoulder) + call(Op::Sin, forearm) - 1.5},
              {0.1, 1});
  arm.state.lower = {-3.2, 0};
  arm.state.upper = {3.2, 3.2};
  require_rescue(arm, "homotopy", {2.108331, 1.252973});
}

// These nine start where every slope is 0, so that there is neither a step nor a curve to follow.
// Which method wins depends on the chain's sequence of random starts.
TEST_CASE("Newton from a scattered start turns two transistors on") {
  require_rescue(transistors(0.7, 1, {0.2, 0}), "Newton from a new start", {3.26815, 1.56815});
}

TEST_CASE("undamped Newton from a scattered start passes a tunnel diode's peak") {
  require_rescue(tunnel_diode(3, 2, {2.2, 3}), "undamped Newton from a new start",
                 {1.022798, 1.318135});
}

TEST_CASE("least squares from a scattered start fit a ramp") {
  require_rescue(ramp_fit(1, 0.1, 1.5, {2, 0}), "Levenberg-Marquardt from a new start",
                 {1.6, 0.9375});
}

TEST_CASE("Newton from a far start fills two empty tanks to their outlets") {
  const Term between = positive_part(x(0) - x(1) - 1);
  const auto outflow = [](const Term& level) { return pow(positive_part(level - 50), 0.5); };
  require_rescue({{outflow(x(0)) + between - 2, outflow(x(1)) - between - 1}, {0, 0}},
                 "Newton from a new start", {50 + 144.0 / 49, 50 + 81.0 / 49});
}

TEST_CASE("limited steps from a far start open two relief valves") {
  // A full step on a square root shuts its valve again.
  const Term first = positive_part(x(0) - 2), second = positive_part(x(1) - 2);
  require_rescue({{sqrt(first) + sqrt(second) - 4, first * second - 1}, {0, 0}},
                 "step-limited Newton from a new start",
                 {9 - 4 * std::sqrt(3), 9 + 4 * std::sqrt(3)});
}

TEST_CASE("least squares from a far start turn two transistors on") {
  require_rescue(transistors(2, 0.01, {0.2, 0}), "Levenberg-Marquardt from a new start",
                 {4.183966, 2.083966});
}

TEST_CASE("Newton from a torn scattered start fits a ramp") {
  require_rescue(ramp_fit(5, 0.1, 10, {0.5, 20}), "Newton from a new start", {0.16, 4.375});
}

TEST_CASE("undamped Newton from a torn scattered start ignites a reactor") {
  require_rescue({cooled_tank(0.05, 12, at_most(x(0), 1), at_most(x(1), 20)), {6, 40}},
                 "undamped Newton from a new start", {0.9584354, 8.847096});
}

TEST_CASE("least squares from a torn scattered start fit a steep ramp") {
  require_rescue(ramp_fit(10, 0.2, 11, {5, 0}), "Levenberg-Marquardt from a new start",
                 {0.7, 68.0 / 7});
}

TEST_CASE("a second opinion by damped steps finds the root nearest the start") {
  // Newton leaps to (0.07, 3).
  require_rescue(toggle_switch(2, 3, 3, {0.1, 0.1}), "damped first steps", {1.483354, 0.7035842});
}

TEST_CASE("a second opinion by homotopy keeps a switch on the start's side") {
  // Newton's leap flips it.
  require_rescue(toggle_switch(10, 10, 2, {20, 10}), "homotopy",
                 {5 + std::sqrt(24), 5 - std::sqrt(24)});
}

TEST_CASE("deflation finds the culture in a chemostat where Newton finds washout") {
  const Term growth = 0.5 * x(0) / (2 + x(0)) * x(1);
  require_rescue(
      non_negative({{0.45 * (100 - x(0)) - growth / 0.4, growth - 0.45 * x(1)}, {100, 0.1}}),
      "deflation", {18, 32.8});
}

TEST_CASE("a start at which two equations are undefined is repaired, and leads to the root") {
  require_rescue(
      {{log(x(0) - 5) + x(1) - 2, sqrt(x(1)) + x(1) - log(x(0) - 5) - 2 - std::sqrt(2)}, {0, -1}},
      "affine-invariant Newton from a repaired start", {6, 2});
}

TEST_CASE("a singular block is solved again with the later block that its root does not suit") {
  // The first two rows hold along a line, and the third only where x0 is above 8.
  Problem problem({x(0) + x(1) - 10, 2 * x(0) + 2 * x(1) - 20, exp(x(2)) - (x(0) - 8)}, {1, 1, 1});
  REQUIRE(solve(problem, {.effort = 0.2}).status == Status::Converged);
  const std::vector<double>& root = problem.state.value;
  CHECK(root[0] + root[1] == Approx(10));
  CHECK(root[0] == Approx(8 + std::exp(root[2])));
}

TEST_CASE("an earlier block takes another root when its first violates an inequality") {
  SystemBuilder builder(2);
  builder.add_equation((x(0) * x(0) - 9).expression());
  builder.add_equation((x(1) - 2 * x(0)).expression());
  builder.make_inequality(builder.add_equation((x(0) + x(1)).expression()), 0, infinity);
  Problem problem(std::move(builder).finish(), {-1, 0});
  require_root(solve(problem), problem, {3, 6});
}

}  // namespace qrcuda::test
