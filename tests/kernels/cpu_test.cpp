#include <random>

#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/term_split.hpp"
#include "kernels/cpu/tile_kernels.hpp"
#include "tests/backend_checks.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {
namespace {

// Separate networks whose balances each sum their own choice of a few kinds of term.
class Networks {
 public:
  explicit Networks(unsigned seed) : random_(seed), builder_(nodes + supplies) {}

  Problem finish() && {
    for (Index node = 0; node < nodes; ++node) builder_.add_equation(balance(node).expression());
    std::vector<double> start(nodes + supplies);
    for (double& value : start) value = uniform();
    Problem problem(std::move(builder_).finish(), start);
    std::fill_n(problem.state.fixed.begin() + nodes, supplies, 1);
    return problem;
  }

 private:
  static constexpr Index nodes = 400, network = 100, supplies = 5;

  double uniform() { return std::uniform_real_distribution<>(0.5, 2)(random_); }
  Index pick(Index count) { return static_cast<Index>(random_() % count); }

  Term flow(Index node) {
    const Term own = x(node);
    const Term other = x(node / network * network + pick(network));  // Perhaps the same.
    switch (pick(5)) {
      case 0: return uniform() * own * other * call(Op::Sin, own - other);
      case 1: return -uniform() * pow(other, 2);
      case 2: return own / x(nodes + pick(supplies));
      case 3: return x(builder_.define(call(Op::Atan, other).expression()));
      default: return uniform();
    }
  }

  Term flows(Index node, const Term& first) {
    std::vector<Term> terms{first};
    for (Index left = 2 + pick(12); left > 0; --left) terms.push_back(flow(node));
    return {Op::Sum, terms};
  }

  Term balance(Index node) {
    const Term own = x(node);
    const Term inflow = flows(node, x(node / network * network + (node + 1) % network));
    switch (node % 4) {
      case 0: return inflow - own;
      case 1: return own * inflow - call(Op::Tanh, flows(node, own));
      case 2: return Term(Op::Sum, {own, inflow, x(nodes)});
      default: return inflow + if_else(own > 1, flows(node, sqrt(own - 1)), own);
    }
  }

  std::mt19937 random_;
  SystemBuilder builder_;
};

}  // namespace

TEST_CASE("CPU tiles match the reference for every operator") {
  const Problem problem = every_operator(GENERATE(1, 67));
  cpu::CpuBackend backend(problem.system, 1);
  check_linearization(backend, WholeBatch(problem));
}

TEST_CASE("the CPU's searches match the reference") {
  const Problem problem = search_problem();
  cpu::CpuBackend backend(problem.system, 1);
  check_searches(backend, WholeBatch(problem));
}

TEST_CASE("threads change no number") {
  const Problem problem = mesh(130);
  cpu::CpuBackend backend(problem.system, 3);
  check_linearization(backend, WholeBatch(problem));
}

TEST_CASE("a network's balances, taken term by term, match the reference") {
  const Problem problem = Networks(GENERATE(1, 2, 3)).finish();
  const WholeBatch whole(problem);
  std::vector<const Group*> groups = cpu::groups_of(whole.batch);
  const auto split = cpu::split_into_terms(whole.batch, groups);
  REQUIRE(split != nullptr);
  CHECK(problem.system.forms.size() > 300);
  CHECK(split->forms.forms.size() < 20);
  cpu::CpuBackend backend(problem.system, 2);
  check_linearization(backend, whole);
}

TEST_CASE("steps stay within bounds") {
  CHECK(bounded_step(1, 0.5, 0, 2) == 1.5);
  CHECK(bounded_step(1, -1 - 1e-9, 0, 2) == 0);
  CHECK(bounded_step(1, -5, 0, 2) == Approx(0.01));
  CHECK(bounded_step(1, infinity, 0, 2) == Approx(1.99));
  CHECK(bounded_step(2, 1, 0, 2) == 2);
}

TEST_CASE("an undefined candidate never passes") {
  CHECK_FALSE(is_better({0, not_a_number}, {-1, 0}, {infinity, 0}, false));
  CHECK(is_better({3, 0.5}, {-1, 0}, {1, 0.1}, false));
  CHECK_FALSE(is_better({3, 0.5}, {2, 0.6}, {1, 0.1}, false));
  CHECK(is_better({3, 0.5}, {2, 0.6}, {1, 0.1}, true));
}

TEST_CASE("products on the CPU are rounded, whatever its instruction set") {
  const Problem problem = equal_products();
  cpu::CpuBackend backend(problem.system, 1);
  check_equal_products(backend, WholeBatch(problem));
}

}  // namespace qrcuda::test
