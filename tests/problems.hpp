#pragma once

#include <functional>

#include "tests/terms.hpp"

// Generated models that several suites share. All are the same in every run.
namespace qrcuda::test {

// An operator, its value written out independently, and a range on which it is smooth nearly
// everywhere.
struct OperatorCase {
  std::string name;
  Term term;  // Of x(0) and perhaps x(1).
  std::function<long double(long double, long double)> value;
  double low, high;
};

const std::vector<OperatorCase>& operator_cases();

// Its knots begin at 0, and some neighbours have equal values.
Table random_table(unsigned seed, int inputs, bool is_cubic);

// `copies` blocks of two rows for each case and each kind of table, at random points in its range.
// Row 2k has the case.
Problem every_operator(int copies);

// Sparse blocks of these sizes, some feeding others, with defined variables and a long sum. Its
// only root is `root`, and it starts some way off.
struct Planted {
  Problem problem;
  std::vector<double> root;
};

Planted planted_root(const std::vector<Index>& block_sizes, unsigned seed);

// Separate networks whose balances each sum their own choice of a few kinds of term. The root is
// near 1.3, and the last variables are fixed supplies.
Problem networks(unsigned seed);

// A square grid of pipes, of which a fifth have check valves, fed by pumps with tabulated curves.
// Variable 0 is fixed, and scales the demands. `valves` has each one's flow and held-back head.
struct Pipes {
  Problem problem;
  std::vector<std::pair<Index, Index>> valves;
};

Pipes pipes_with_valves(Index side, unsigned seed);

// Bratu's equation on a square mesh, with the variables numbered at random.
Problem mesh(Index side);

}  // namespace qrcuda::test
