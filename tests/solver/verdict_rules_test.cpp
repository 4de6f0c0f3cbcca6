#include "core/system/callback.hpp"
#include "kernels/balls/balls.hpp"
#include "tests/backend_checks.hpp"
#include "tests/solving.hpp"

// Models on which one rule of the verdict alone decides the outcome.
namespace qrcuda::test {
namespace {

// Most need no rescue to reach the point in question, and so do not depend on the chain.
const Options no_rescue{.effort = 0, .backend = BackendChoice::Cpu};
const Options short_search{.effort = 0.01, .backend = BackendChoice::Cpu};

void check_rootless(Problem problem, const Options& options = no_rescue) {
  const Status status = solve(problem, options).status;
  CAPTURE(problem.state.value);
  CHECK(status != Status::Converged);
}

void require_solved(Problem problem, const std::vector<double>& root, double relative = 1e-6) {
  require_root(solve(problem, no_rescue), problem, root, relative);
}

// x0^2 - x1, from a routine that rounds the square to a multiple of `grain`.
class CoarseSquare : public Callback {
 public:
  explicit CoarseSquare(double grain) : grain_(grain) {}

  double evaluate(std::span<const double> slots, std::span<double> slopes,
                  std::string* /*fault*/) override {
    if (!slopes.empty()) {
      slopes[0] = 2 * slots[0];
      slopes[1] = -1;
    }
    return std::round(slots[0] * slots[0] / grain_) * grain_ - slots[1];
  }

 private:
  double grain_;
};

Problem coarse_square_root(double square, double grain) {
  SystemBuilder builder(2);
  builder.add_equation(std::make_shared<CoarseSquare>(grain), std::vector<Index>{0, 1}, {});
  builder.add_equation((x(1) - square + 0 * x(0)).expression());
  return {std::move(builder).finish(), {2, 1}};
}

}  // namespace

TEST_CASE("two curves that meet only where both have levelled off have no root") {
  // Near x1 = 33 the rows still have slopes, and differ by less than their rounding.
  const std::vector<Term> rises{x(0) * (1 - exp(0 - x(1))) - 1, x(0) * (1 - exp(-2 * x(1))) - 1};
  check_rootless({rises, {1, 20}});
  check_rootless({rises, {100, 100}}, short_search);
}

TEST_CASE("a parabola that just misses a line has no root") {
  check_rootless({{x(0) - x(1) + 1000 * pow(x(0) - 1, 2) + 1e-10, x(0) - x(1)}, {2, 2}});
}

TEST_CASE("a kink at 0 that just misses a line has no root") {
  check_rootless({{call(Op::Abs, x(0)) + 1e-11 + 1 - x(1), x(1) - 1 - 0 * x(0)}, {1e-9, 1}});
}

TEST_CASE("a small jump across 0 is no root") {
  for (const double jump : {1e-9, 1e-8}) {
    CAPTURE(jump);
    check_rootless({{if_else(x(0) > x(1), 1, -1) * jump + x(0) - x(1), x(0) + x(1) - 2}, {0, 0}},
                   short_search);
  }
}

TEST_CASE("a row whose terms are all 0 holds only while its variables stay there") {
  check_rootless(
      {{call(Op::Abs, x(0)) + call(Op::Abs, x(1)), x(0) - x(1) + 1 - (1 + 2e-10)}, {0, 0}});
}

TEST_CASE("the rounding of another row keeps no root beside an edge or a hole") {
  const Term idle = x(0) + 0.7 + x(1) / 3 - 0.7;
  for (const Term& passed_on : {if_else(x(0) > 0, x(0), -0.7), x(0) * x(0) / call(Op::Tanh, x(0))})
    check_rootless({{idle, passed_on - x(1)}, {5e-18, 5e-18}});
}

TEST_CASE("a row that underflows is no root, and the search goes on to the real one") {
  const Term bell = exp(0 - x(0) * x(0));
  check_rootless({{bell}, {40}});
  require_solved({{(x(0) - 1) * bell}, {40}}, {1});
}

TEST_CASE("a temperature so high that an Arrhenius factor rounds to 1 is no root") {
  for (const double start : {0.01, 300.0})
    check_rootless({{exp(-2 / (x(0) + x(1))) - 1, x(1) - x(0)}, {start, start}}, short_search);
}

TEST_CASE("terms that grow until they hide a residual of 1 make no root") {
  check_rootless({{pow(x(0), 9) - pow(x(1), 9) - x(0) / x(1), x(0) - x(1)}, {0.5, 3}});
  check_rootless({{pow(x(0) + 1, 2) - x(0) * x(0) - 2 * x(0)}, {1000}});
}

TEST_CASE("a residual that shrinks for as long as its variable grows has no root") {
  for (const double start : {0.5, 1.0, 2.0})
    check_rootless({{x(0) * call(Op::Sin, 1 / x(0)) - 1}, {start}});
}

TEST_CASE("a small unknown keeps its digits beside one that is huge") {
  require_solved({{x(0) + x(1) - 1e15, x(0) - x(1) - 1e15 + 2}, {100, 100}}, {1e15, 1}, 1e-3);
}

TEST_CASE("a regular root is no runaway, however far it is from the start") {
  const double root = std::exp(40) / std::sqrt(2);
  require_solved({{log(x(0)) + log(x(1)) - 80, x(1) - 2 * x(0)}, {1, 2}}, {root, 2 * root});
}

TEST_CASE("a double root is no runaway, whatever the size of its terms at the start") {
  // They are tiny at the start; tiny at the nominals; and 0 at both.
  require_solved({{x(0) * x(0) - 2 * x(0) * x(1) + x(1) * x(1), x(0) + x(1) - 200}, {1e-9, 3e-9}},
                 {100, 100});
  require_solved({{1 / (x(0) * x(0)) - 2 / (x(0) * x(1)) + 1 / (x(1) * x(1)), x(0) + x(1) - 2e-8},
                  {1.5e-8, 0.7e-8}},
                 {1e-8, 1e-8});
  require_solved({{pow(x(0) - x(1), 2), x(0) + x(1) - 2e8}, {0, 1}}, {1e8, 1e8});
}

TEST_CASE("redundant rows may disagree by the last bits of constants that are rounded") {
  check_rootless({{x(0) + x(1) - 2 + 1e-15, 2 * x(0) + 2 * x(1) - 4}, {1, 2}});
  Problem problem({x(0) + x(1) - 2.1 + 1e-15, 3 * x(0) + 3 * x(1) - 6.3}, {1, 2});
  REQUIRE(solve(problem, no_rescue).status == Status::Converged);
  CHECK(problem.state.value[0] + problem.state.value[1] == Approx(2.1));
}

TEST_CASE("a closed loop has its family of roots, though nothing flows into it") {
  for (int k = 0; k < 40; ++k) {
    const double feed = 1.3 + 0.2 * k, ratio = 8.7 - 0.17 * k;
    const Term in = x(0), out = x(1), level = x(2), rate = x(3), rich = x(4), lean = x(5);
    Problem problem(
        {0.3 * in - 0.7 * (feed - level), 0.3 * in - 0.7 * (rich - lean),
         0.3 * out - 0.7 * (lean - rich), in + out, in - ratio * level + rich * rich * rate,
         out - ratio * level + lean * lean * rate},
        {1, 1, 1, 1, 1, 2});
    CAPTURE(k);
    CHECK(solve(problem, no_rescue).status == Status::Converged);
    CHECK(problem.state.value[0] == Approx(0).margin(1e-13));
    CHECK(problem.state.value[2] == Approx(feed).epsilon(1e-12));
  }
}

TEST_CASE("an imported function need hold only within the tolerance, near its start or far") {
  require_solved(coarse_square_root(2 + 3e-11, 1e-10), {std::sqrt(2)}, 1e-8);
  require_solved(coarse_square_root(2e6 + 3e-5, 1e-4), {std::sqrt(2e6)}, 1e-8);
  check_rootless(coarse_square_root(2 + 3e-5, 1e-4));
}

TEST_CASE(
    "rows that contradict each other only by a term that fades or is lost in rounding have no "
    "root") {
  const Term a = x(0), b = x(1);
  const std::vector<Problem> problems{{{a * b - 1, a * b + a - 1}, {2, 1}},
                                      {{(a - b) * a - 1, (a - b) * b - 1}, {1, 2}},
                                      {{a * b / (1 + b) - 1, 2 * a * b / (1 + 2 * b) - 2}, {1, 1}},
                                      {{a - 1 + exp(0 - b), a - 1 - exp(0 - b)}, {1, 30}},
                                      {{exp(a) - exp(b) - 1, a - b}, {1, 30}},
                                      {{pow(a, 9) - pow(b, 9) - a / b, a - b}, {300, 300}},
                                      {{call(Op::Abs, a - 1) + 1e-10 + 0 * b, b - a}, {0, 0}},
                                      {{if_else(a > b, 1, -1) * 1e-9 + a - b, a + b - 2}, {-3, 2}},
                                      {{a * a / (a + 1) - a + 1}, {0.5}},
                                      {{a * call(Op::Sin, 1 / a) - 1}, {1000}}};
  for (const Problem& problem : problems) check_rootless(problem, {.effort = 0.05});
}

TEST_CASE("a valve that is nearly shut has its root, though doubles cannot balance its row") {
  require_solved({{x(1) - sqrt(x(0) - 1e7), 1e-9 * x(0) + x(1) - 0.011}, {1e7 + 1e-5, 0.003}},
                 {1e7, 0.001}, 1e-4);
}

TEST_CASE("a regular block is not called singular for being badly scaled") {
  // The kink leaves it to ball arithmetic, and rounding could move x0 by 1e-5.
  Problem problem({1e11 + x(0) - x(1), call(Op::Abs, x(0) - 0.25) + 2 * (x(1) - 1e11 - 0.25)},
                  {1, 1e11});
  const Report report = solve(problem, no_rescue);
  require_root(report, problem, {0.25}, 1e-4);
  CHECK(said(report).empty());
}

TEST_CASE("ball arithmetic encloses the value of every operator") {
  for (const OperatorCase& one : operator_cases()) {
    for (const double part : {0.13, 0.47, 0.81}) {
      const double a = one.low + part * (one.high - one.low), b = one.high - 0.3 * (a - one.low);
      CAPTURE(one.name, a, b);
      const Problem problem({one.term + 0 * (x(0) + x(1)), x(0) - x(1)}, {a, b});
      const std::vector<Index> both{0, 1};
      const Batch batch = BatchPacker(problem.system).pack(both, both);
      const std::vector<double> tails(2, 0);
      const balls::Enclosure row = balls::enclose_rows(batch, {problem.state.value, tails, 192})[0];
      CHECK(row.value == Approx(static_cast<double>(one.value(a, b))).epsilon(1e-14).margin(1e-14));
      CHECK(row.radius < 1e-40);
    }
  }
}

TEST_CASE("enclosures that are brought up to date are those made afresh") {
  const Planted planted = planted_root({60}, 3);
  WholeBatch whole(planted.problem, true);
  const Batch& batch = whole.batch;
  REQUIRE(batch.free_size() < batch.size());
  const std::vector<double> tails(batch.size(), 0);
  const balls::Request request{whole.point, tails, 192};
  std::vector<balls::Enclosure> rows = balls::enclose_rows(batch, request);
  for (Index j = 0; j < batch.free_size(); ++j) {
    Flags moved(batch.size(), 0);
    moved[j] = 1;
    whole.point[j] *= 1.01;
    balls::update_rows(batch, request, moved, rows);
    CAPTURE(j);
    CHECK(std::ranges::equal(rows, balls::enclose_rows(batch, request), {},
                             &balls::Enclosure::value, &balls::Enclosure::value));
  }
}

TEST_CASE("a value is not moved onto a bound, if that matters") {
  // Both roots are negligibly far below the bound, but only one equation holds on it.
  Problem steep({1e60 * x(0) + 1}, {1}), gentle({x(0) + 1e-60}, {1});
  steep.state.lower = gentle.state.lower = {0};
  check_rootless(steep);
  require_solved(gentle, {0});
}

}  // namespace qrcuda::test
