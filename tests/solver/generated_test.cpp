#include <fmt/core.h>

#include <cstdlib>
#include <random>
#include <sstream>

#include "tests/hosts/sweep/checks.hpp"
#include "tests/solving.hpp"

// Systems whose answer is known by construction, in disguise. Set QRCUDA_SEEDS to "FIRST COUNT" to
// try others, or more.
namespace qrcuda::test {
namespace {

using Rows = std::vector<Term>;

Term abs(const Term& a) { return call(Op::Abs, a); }

// Rows in a, and in b if there are two. The constant k is between 0.1 and 3, and the gap is from
// 1e-9 to 1.
struct Letters {
  Term a, b;
  double k, gap;
};

struct Kind {
  const char* name;
  Rows (*rows)(const Letters&);
  double root = not_a_number;  // Of a, if there is one; b then equals it.
  double error = 0;
};

#define QRCUDA_ROWS(...)                                   \
  [](const Letters& letters) -> Rows {                     \
    [[maybe_unused]] const auto& [a, b, k, gap] = letters; \
    return {__VA_ARGS__};                                  \
  }

const std::vector<Kind> rootless{
    // Jumps: each side keeps its sign.
    {"dry friction", QRCUDA_ROWS(k* a + 5 * a / abs(a) - 3)},
    {"friction by a power", QRCUDA_ROWS(k* a + 5 * a * pow(a * a, -0.5) - 3)},
    {"small jump", QRCUDA_ROWS(if_else(a > 1, gap, -gap) + a - 1)},
    {"edge of a jump", QRCUDA_ROWS(if_else(a > 0, a, -k))},
    {"jump between two", QRCUDA_ROWS(if_else(a > b, 1, -1) * gap + a - b, a + b - 2)},
    {"staircase", QRCUDA_ROWS(call(Op::Floor, a) + a - 1.5 - 0.1 * k)},
    // Holes: the quotient is on one side of its limit.
    {"versine", QRCUDA_ROWS((1 - call(Op::Cos, a)) / (a * a) - 0.5 - gap)},
    {"sine over its angle", QRCUDA_ROWS(call(Op::Sin, a) / a - 1)},
    {"annuity", QRCUDA_ROWS((pow(1 + abs(a), 10) - 1) / abs(a) - 10 + gap)},
    {"growth", QRCUDA_ROWS((exp(a * a) - 1) / (a * a) - 1 + gap)},
    {"cancelled factor", QRCUDA_ROWS((a * a - 1) / (a - 1) - 2)},
    // Limits: the difference is positive, and only tends to 0.
    {"cosh and sinh", QRCUDA_ROWS(call(Op::Cosh, a) - call(Op::Sinh, a))},
    {"tanh", QRCUDA_ROWS(k* call(Op::Tanh, a) - k)},
    {"logistic", QRCUDA_ROWS(1 / (1 + exp(0 - a)) - 1)},
    {"bell", QRCUDA_ROWS(exp(0 - a * a))},
    {"saturation", QRCUDA_ROWS(a / (k + abs(a)) - 1)},
    {"hyperbola", QRCUDA_ROWS(sqrt(a* a + k) - a)},
    {"conjugate", QRCUDA_ROWS(a*(sqrt(a* a + 1) - a) - 0.5 - 0.1 * gap)},
    {"parabola's quotient", QRCUDA_ROWS(a* a / (a + 1) - a + 1)},
    {"sine of a reciprocal", QRCUDA_ROWS(a* call(Op::Sin, 1 / a) - 1)},
    {"log mean", QRCUDA_ROWS(1 / log((abs(a) + 1) / abs(a)) - abs(a) - 0.5)},
    {"softplus", QRCUDA_ROWS(log(1 + exp(a)) - a)},
    {"no approach", QRCUDA_ROWS(a - k + exp(0 - b), a - k - exp(0 - b))},
    {"two rises", QRCUDA_ROWS(a*(1 - exp(0 - b)) - 1, a*(1 - exp(-2 * b)) - 1)},
    {"two isotherms", QRCUDA_ROWS(a* b / (1 + b) - 1, 2 * a * b / (1 + 2 * b) - 2)},
    // Contradictions: the second row turns the first into 1 = 0.
    {"zero factor", QRCUDA_ROWS(a* b - k, a* b + a - k)},
    {"two products", QRCUDA_ROWS((a - b) * a - 1, (a - b) * b - 1)},
    {"exponentials", QRCUDA_ROWS(exp(a) - exp(b) - k, a - b)},
    {"ninth powers", QRCUDA_ROWS(pow(a, 9) - pow(b, 9) - a / b, a - b)},
    {"radiator", QRCUDA_ROWS(k* pow(a, 4) - k * pow(b, 4) - 100, pow(a, 4) - pow(b, 4))},
    {"wave", QRCUDA_ROWS(b - a - call(Op::Sin, a) - 1 - k, b - a)},
    {"parallel lines", QRCUDA_ROWS(a - b - k, a - b - 2 * k)},
    {"asymptote", QRCUDA_ROWS(a* a - b * b - k, a - b)},
    {"square expanded", QRCUDA_ROWS(pow(a + 1, 2) - a * a - 2 * a)},
    // Near misses: a sum of what is not negative.
    {"kink", QRCUDA_ROWS(abs(a - 1) + gap)},
    {"parabola", QRCUDA_ROWS(pow(a - k, 2) + gap)},
    {"cusp", QRCUDA_ROWS(sqrt(abs(a - k)) + gap)},
    {"pole", QRCUDA_ROWS(pow(a - k, -2) + gap)},
};

// The first row says that a = -b/3, but leaves both only its rounding. The second passes that flow
// on, and has no root beside it.
const std::vector<Kind> rootless_and_idle{
    {"jump", QRCUDA_ROWS(a + k + b / 3 - k, if_else(a > 0, k, -k) + a - b)},
    {"edge", QRCUDA_ROWS(a + k + b / 3 - k, if_else(a > 0, a, -k) - b)},
    {"other edge", QRCUDA_ROWS(a + k + b / 3 - k, if_else(0 - a > 0, a, k) - b)},
    // And where the first row says that b = 0.
    {"fading", QRCUDA_ROWS(b*(2 + call(Op::Tanh, a)) + k - k, exp(0 - a) - b)},
    {"reciprocal", QRCUDA_ROWS(b*(2 + call(Op::Tanh, a)) + k - k, 1 / a - b)},
};

// Switches, and what process models are made of.
const std::vector<Kind> rootless_in_plants{
    // Complementary pairs that cannot both be at least 0.
    {"valve that cannot shut", QRCUDA_ROWS(min(a, 0 - gap - k * a))},
    {"valve that shuts far off", QRCUDA_ROWS(min(a, 0 - exp(0 - a)))},
    {"two valves", QRCUDA_ROWS(min(a, b - a - gap), min(b, a - b - gap))},
    {"smooth minimum", QRCUDA_ROWS(a - sqrt(a * a + gap))},
    {"smooth pair", QRCUDA_ROWS(a + b - sqrt(a * a + b * b + gap), b)},
    // Jumps and poles.
    {"phase angle", QRCUDA_ROWS(Term(Op::Atan2, {a, -k}))},
    {"secant", QRCUDA_ROWS(1 / call(Op::Cos, a))},
    {"sawtooth", QRCUDA_ROWS(call(Op::Ceil, a) - a - 1)},
    {"transition", QRCUDA_ROWS(if_else(abs(a) > k, 2 * a * a, a* a) - 1.5 * k * k)},
    // Holes.
    {"two means", QRCUDA_ROWS((a - b) / log(a / b) - (a + b) / 2, a + b - 2)},
    {"frozen reaction", QRCUDA_ROWS(exp(0 - k / (a * a)))},
    {"effectiveness", QRCUDA_ROWS(call(Op::Tanh, a) / a - 1)},
    // Limits.
    {"error function", QRCUDA_ROWS(call(Op::Erf, a) - 1)},
    {"Arrhenius", QRCUDA_ROWS(exp(0 - k / abs(a)) - 1)},
    {"two logarithms", QRCUDA_ROWS(log(a + k) - log(a))},
    {"two areas", QRCUDA_ROWS(call(Op::Asinh, a) - call(Op::Acosh, a))},
    {"compound interest", QRCUDA_ROWS(pow(1 + 1 / abs(a), abs(a)) - 2.72)},
    {"full conversion", QRCUDA_ROWS(1 - a - k * b * a, a)},
    // Beyond a greatest value, or the end of a domain.
    {"choked flow", QRCUDA_ROWS(a* sqrt(1 - a * a) - 0.5 - gap)},
    {"ignition", QRCUDA_ROWS(exp(a) - a - 1 + gap)},
    {"mixing", QRCUDA_ROWS(a* log(a) + (1 - a) * log(1 - a) - gap)},
    {"arc", QRCUDA_ROWS(call(Op::Acos, a) + gap)},
    {"half arc", QRCUDA_ROWS(call(Op::Asin, a) - 1.5708 - gap)},
    {"catenary", QRCUDA_ROWS(call(Op::Acosh, a) + gap)},
    {"weir", QRCUDA_ROWS(pow(a - k, 0.3) + gap)},
    {"weir both ways", QRCUDA_ROWS(pow(abs(a - k), 0.54) + gap)},
    {"side of a cube", QRCUDA_ROWS(call(Op::Cbrt, abs(a - k)) + gap)},
    {"root of a square", QRCUDA_ROWS(call(Op::Cbrt, pow(a - k, 2)) + gap)},
    {"root of a root", QRCUDA_ROWS(sqrt(sqrt(a - k)) + gap)},
    // Identities that are off.
    {"Pythagoras", QRCUDA_ROWS(pow(call(Op::Sin, a), 2) + pow(call(Op::Cos, a), 2) - 1 - gap)},
    {"there and back", QRCUDA_ROWS(exp(log(a)) - a - k)},
};

const std::vector<Kind> awkward{
    {"double", QRCUDA_ROWS(pow(a - 1.3, 2)), 1.3, 1e-6},
    {"double, expanded", QRCUDA_ROWS(a* a - 2.6 * a + 1.69), 1.3, 1e-5},
    {"fifth order", QRCUDA_ROWS(pow(a - 1.3, 5)), 1.3, 1e-4},
    {"irrational and double", QRCUDA_ROWS(pow(exp(a) - 2, 2)), std::log(2), 1e-6},
    {"tangent", QRCUDA_ROWS(a* a + b * b - 2, a + b - 2), 1, 1e-5},
    {"kink", QRCUDA_ROWS(abs(a - 1.3) + 0.5 * (a - 1.3)), 1.3, 1e-8},
    {"breakpoint", QRCUDA_ROWS(if_else(a > 1.3, k*(a - 1.3), a - 1.3)), 1.3, 1e-8},
    {"cube root", QRCUDA_ROWS(call(Op::Cbrt, a - 1.3) + a - 1.3), 1.3, 1e-8},
    {"zero", QRCUDA_ROWS(a*(k + b * b), b + pow(b, 3) - a), 0, 1e-8},
    {"double zero", QRCUDA_ROWS(a* a*(k + b * b), b - a), 0, 1e-6},
    {"valve nearly shut", QRCUDA_ROWS(sqrt(a - 1) - 1e-4), 1 + 1e-8, 1e-9},
    {"near a pinch", QRCUDA_ROWS(1 - exp(-15 * a) - (1 - std::exp(-24))), 1.6, 1e-5},
    {"near a hole", QRCUDA_ROWS((exp(a - 1) - 1) / (a - 1) - 1.000005), 1.00001, 1e-8},
    {"nearly parallel", QRCUDA_ROWS(a - b, a - (1 + 0x1p-26) * b + 0x1p-26), 1, 1e-4},
};

// A kind under a change of variables and a regular combination of its rows, neither of which makes
// or loses a root. The last variable is fixed at 0, and offsets the first row.
class Disguise {
 public:
  Disguise(const std::vector<Kind>& kinds, unsigned seed)
      : kind(kinds[seed % kinds.size()]), random_(seed) {
    for (int j = 0; j < 2; ++j) {
      scales_[j] = happens(0.5) ? decades(-6, 6) : 1;
      shifts_[j] = happens(0.4) ? scales_[j] * sign() * decades(-1, has_root() ? 2 : 4) : 0;
    }
    const auto letter = [&](Index j) { return (x(j) - shifts_[j]) / scales_[j]; };
    rows_ = kind.rows({letter(0), letter(1), between(0.1, 3), decades(-9, 0)});
    rows_[0] = rows_[0] - x(2);
    if (rows_.size() == 1) {
      rows_.push_back(letter(1) - letter(0));
      if (happens(0.5)) rows_[0] = rows_[0] + between(-1, 1) * rows_[1];
    } else if (happens(0.3)) {
      rows_[0] = rows_[0] + between(-1, 1) * rows_[1];
    }
    for (Term& row : rows_) row = happens(0.5) ? decades(-6, 6) * row : row;
  }

  Problem problem() {
    const double reach = has_root() ? 0 : happens(0.5) ? 2 : 17;
    const double first =
        has_root() ? between(1.4, 2) : (happens(0.8) ? 1 : -1) * decades(-reach / 2, reach);
    const double second = happens(0.5) ? first : first * between(0.8, 1.25);
    Problem problem(rows_, {shifts_[0] + scales_[0] * first, shifts_[1] + scales_[1] * second, 0});
    problem.state.fixed[2] = 1;
    if (has_root() || happens(0.5)) problem.state.nominal = {scales_[0], scales_[1], 1};
    return problem;
  }

  double first_letter(const Problem& problem) const {
    return (problem.state.value[0] - shifts_[0]) / scales_[0];
  }
  std::string describe(const Problem& problem) const {
    return fmt::format("{}: a = {}, b = {}; scales {} and {}, shifts {} and {}, nominal {}",
                       kind.name, first_letter(problem),
                       (problem.state.value[1] - shifts_[1]) / scales_[1], scales_[0], scales_[1],
                       shifts_[0], shifts_[1], problem.state.nominal[0]);
  }

  const Kind& kind;

 private:
  bool has_root() const { return !std::isnan(kind.root); }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double decades(double low, double high) { return std::pow(10, between(low, high)); }
  bool happens(double chance) { return between(0, 1) < chance; }
  double sign() { return happens(0.5) ? 1 : -1; }

  std::mt19937 random_;
  std::array<double, 2> scales_{}, shifts_{};
  Rows rows_;
};

std::pair<unsigned, unsigned> seeds(unsigned usual_count) {
  unsigned first = 0, count = usual_count;
  if (const char* wanted = std::getenv("QRCUDA_SEEDS"))
    std::istringstream(wanted) >> first >> count;
  return {first, first + count};
}

const Options hasty{.effort = 0.0005, .threads = 1, .backend = BackendChoice::Cpu};

void check_rootless(unsigned seed, const std::vector<Kind>& kinds = rootless) {
  Disguise disguise(kinds, seed);
  Problem problem = disguise.problem();
  const Swept swept(problem, hasty, {2}, {0.5, -0.5, 0, 1e-6, 0});
  Solver solver(problem.system, problem);
  bool is_false = false;
  for (int time = 0; time < 2 && !is_false; ++time)
    is_false = solver.solve(problem.state, hasty).status == Status::Converged;
  {
    INFO("seed " << seed << ", " << disguise.describe(problem));
    CHECK_FALSE(is_false);
  }
  for (const size_t row : {2, 4}) {
    std::copy_n(&swept.outputs[3 * row], 2, problem.state.value.begin());
    INFO("seed " << seed << " in a sweep, " << disguise.describe(problem));
    CHECK(swept.statuses[row] != Status::Converged);
  }
}

}  // namespace

TEST_CASE("no generated system without a root converges: singly, solved twice or in a sweep") {
  for (auto [seed, end] = seeds(10 * rootless.size()); seed < end; ++seed) check_rootless(seed);
}

TEST_CASE("no generated system converges for a flow that is 0 but for rounding") {
  for (auto [seed, end] = seeds(10 * rootless_and_idle.size()); seed < end; ++seed)
    check_rootless(seed, rootless_and_idle);
}

TEST_CASE("no generated system of switches and process terms converges without a root") {
  for (auto [seed, end] = seeds(5 * rootless_in_plants.size()); seed < end; ++seed)
    check_rootless(seed, rootless_in_plants);
}

TEST_CASE("no miss is hidden by the end of a domain, a kink or a lost fraction") {
  for (const unsigned seed : {193, 367, 614, 705, 1046, 1453, 3133, 5478, 7244, 7316, 8866, 17639})
    check_rootless(seed, rootless_in_plants);
}

TEST_CASE("an idle flow is no root by its tail, or where a slope has underflowed") {
  for (const unsigned seed : {1731, 2416, 6143, 7087, 11804, 22703, 743683, 752793})
    check_rootless(seed, rootless_and_idle);
}

// Exponentials that are huge, a factor of 0 beside one, and a cusp.
TEST_CASE("huge terms and slopes hide no contradiction") {
  for (const unsigned seed : {17415, 19293, 21453, 30879, 51171, 56770}) check_rootless(seed);
}

TEST_CASE("a correction or a rounded constant reaches no hole or edge unseen") {
  for (const unsigned seed : {26572, 34362, 35761, 37243, 58033, 63235, 67574, 81361})
    check_rootless(seed);
}

TEST_CASE("a hole at 0 is no root where a shift or a slope is right only by chance") {
  for (const unsigned seed : {31053, 80074}) check_rootless(seed);
}

TEST_CASE("a limit is no root where its slope underflows, or its variable is near 0") {
  for (const unsigned seed : {45661, 63397, 64345, 81987, 89198}) check_rootless(seed);
}

TEST_CASE("a correction onto a singular point, or a leap to an asymptote, proves no root") {
  for (const unsigned seed : {200895, 234065, 362695, 493301}) check_rootless(seed);
}

TEST_CASE("generated roots that are awkward are found, and found again") {
  for (auto [seed, end] = seeds(10 * awkward.size()); seed < end; ++seed) {
    Disguise disguise(awkward, seed);
    Problem problem = disguise.problem();
    Solver solver(problem.system, problem);
    for (int time = 0; time < 2; ++time) {
      const Report report = solver.solve(problem.state, {.effort = 0.05, .threads = 1});
      const double error = std::fabs(disguise.first_letter(problem) - disguise.kind.root);
      INFO("seed " << seed << ", solve " << time << ", " << disguise.describe(problem));
      CHECK(report.status == Status::Converged);
      CHECK(error <= disguise.kind.error);
    }
  }
}

}  // namespace qrcuda::test
