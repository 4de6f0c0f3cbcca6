#include <random>

#include "tests/problems.hpp"

namespace qrcuda::test {
namespace {

class Networks {
 public:
  explicit Networks(unsigned seed) : random_(seed), builder_(nodes + supplies) {}

  Problem finish() && {
    for (Index node = 0; node < nodes; ++node)
      builder_.add_equation((balance(node) + 2000 * (x(node) - 1.3)).expression());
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
    // Some are long enough to be cut into segments.
    for (Index left = node % 41 == 0 ? 70 : 2 + pick(12); left > 0; --left)
      terms.push_back(flow(node));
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

Problem networks(unsigned seed) { return Networks(seed).finish(); }

}  // namespace qrcuda::test
