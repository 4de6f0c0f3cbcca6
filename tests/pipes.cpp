#include <random>

#include "tests/problems.hpp"

namespace qrcuda::test {

Pipes pipes_with_valves(Index side, unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution<>(low, high)(random);
  };
  const Index nodes = side * side;
  std::vector<double> start(1 + nodes, 30);
  const auto add_variable = [&](double value) {
    start.push_back(value);
    return Index(start.size()) - 1;
  };
  const auto head = [](Index node) { return x(1 + node); };
  std::vector<Term> equations, balances;
  for (Index node = 0; node < nodes; ++node) balances.push_back(-between(0.5, 2) * x(0));
  std::vector<std::pair<Index, Index>> valves;
  const auto add_pipe = [&](Index from, Index to, bool has_valve) {
    if (random() % 2 == 0) std::swap(from, to);
    const Index flow = add_variable(1), held_back = has_valve ? add_variable(0) : -1;
    const Term excess =
        head(from) - head(to) - between(0.002, 0.02) * x(flow) * call(Op::Abs, x(flow));
    equations.push_back(has_valve ? excess + x(held_back) : excess);
    balances[from] = balances[from] - x(flow);
    balances[to] = balances[to] + x(flow);
    if (!has_valve) return;
    equations.push_back(min(x(flow), x(held_back)));
    valves.emplace_back(flow, held_back);
  };
  for (Index node = 0; node < nodes; ++node) {
    if (node + side < nodes) add_pipe(node, node + side, false);
    // The first row has none, so that every node can be reached.
    if ((node + 1) % side != 0) add_pipe(node, node + 1, node >= side && random() % 5 < 2);
  }
  for (Index node = 0; node < nodes; node += 11) {
    const Term flow = x(add_variable(1));
    equations.push_back(look_up(node % 2, flow) + between(0, 3) - head(node));
    balances[node] = balances[node] + flow;
  }
  SystemBuilder builder(Index(start.size()));
  for (const bool is_cubic : {false, true})
    builder.add_table({{0, 5, 10, 20, 30, 40}, {0}, {58, 56, 52, 41, 24, 2}, is_cubic});
  for (const auto* rows : {&equations, &balances}) {
    for (const Term& row : *rows) builder.add_equation(row.expression());
  }
  start[0] = 1;
  Pipes pipes{{std::move(builder).finish(), start}, valves};
  pipes.problem.state.fixed[0] = 1;
  for (const auto& [flow, held_back] : valves) pipes.problem.state.lower[flow] = 0;
  return pipes;
}

}  // namespace qrcuda::test
