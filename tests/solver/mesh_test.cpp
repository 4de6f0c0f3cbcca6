#include <numeric>
#include <random>

#include "tests/solving.hpp"

namespace qrcuda::test {
namespace {

struct Plate {
  Index side = 62;
  double rate = 5, wind = 0;
  bool is_shuffled = false;  // And with rows of any size and sign.
  bool is_insulated = false;
};

// Bratu's equation, with a wind across it.
Problem make_plate(const Plate& plate) {
  const Index n = plate.side;
  std::mt19937 random(n);
  std::vector<Index> number(size_t(n) * n);
  std::iota(number.begin(), number.end(), 0);
  if (plate.is_shuffled) std::ranges::shuffle(number, random);
  std::vector<Term> equations;
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      const Term here = x(number[i * n + j]);
      const auto flow = [&](Index k, Index l) {
        if (k >= 0 && l >= 0 && k < n && l < n) return x(number[k * n + l]) - here;
        return plate.is_insulated ? Term(0) : 0 - here;
      };
      const double size = plate.is_shuffled ? std::pow(-7.0, int(random() % 9) - 4) : 1;
      equations.push_back(size *
                          ((1 + plate.wind) * flow(i - 1, j) + flow(i + 1, j) + flow(i, j - 1) +
                           flow(i, j + 1) + plate.rate / n / n * exp(here)));
    }
  }
  if (plate.is_shuffled) std::ranges::shuffle(equations, random);
  return {equations, std::vector<double>(number.size(), 0.1)};
}

}  // namespace

TEST_CASE("multigrid finds the root that LU finds, and the same bits with any number of threads") {
  const Plate plate = GENERATE(Plate{.side = 110}, Plate{.wind = 1}, Plate{.side = 110, .wind = 20},
                               Plate{.is_shuffled = true});
  Problem direct = make_plate(plate), alone = direct, shared = direct;
  REQUIRE(solve(direct, {.linear = linear::Method::Lu}).factorizations.count("multigrid") == 0);
  const Report report = solve(alone, {.threads = 1});
  require_root(report, alone, direct.state.value, 1e-9);
  CHECK(report.factorizations.size() == 1);
  CHECK(report.factorizations.count("multigrid") == 1);
  solve(shared, {.threads = 3});
  CHECK(shared.state.value == alone.state.value);
}

TEST_CASE("a network goes to multigrid only if its links are so long that its factors fill in") {
  constexpr Index n = 3200;
  const bool has_long_links = GENERATE(false, true);
  std::vector<Term> equations;
  for (Index k = 0; k < n; ++k) {
    const Term others =
        has_long_links
            ? x((k + 1) % n) + x((7 * k + 3) % n) + x((31 * k + 11) % n)
            : x(k / 2) + x((k ^ 1)) + (2 * k + 1 < n ? x(2 * k) + x(2 * k + 1) : Term(2)) - 1;
    equations.push_back(5 * x(k) - others - 2);
  }
  Problem network(equations, std::vector<double>(n, 0.5));
  const Report report = solve(network);
  require_root(report, network, std::vector<double>(n, 1));
  CHECK(report.factorizations.contains("multigrid") == has_long_links);
}

TEST_CASE("a factorization takes over where multigrid stalls") {
  // A strong source leaves the diagonal positive, but makes waves of the smooth errors.
  constexpr Index n = 60;
  std::vector<Term> equations;
  const auto u = [](Index i, Index j) {
    return i < 0 || j < 0 || i == n || j == n ? Term(1) : x(i * n + j);
  };
  for (Index k = 0; k < n * n; ++k) {
    const Index i = k / n, j = k % n;
    equations.push_back(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 3.3 * u(i, j) -
                        0.7);
  }
  Problem waves(equations, std::vector<double>(n * n, 0.5));
  const Report report = solve(waves);
  require_root(report, waves, std::vector<double>(n * n, 1));
  CHECK(report.factorizations.at("multigrid, which stalled") == 1);
}

TEST_CASE("multigrid does not pass a mesh without a root") {
  Problem problem =
      make_plate(GENERATE(Plate{.rate = 7.5}, Plate{.rate = 1, .is_insulated = true}));
  CHECK(solve(problem, {.max_iterations = 8}).status != Status::Converged);
}

}  // namespace qrcuda::test
