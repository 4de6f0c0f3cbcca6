#pragma once

#include "kernels/evaluator.hpp"
#include "tests/terms.hpp"

// One set of comparisons with the reference, for every back end.
namespace qrcuda::test {

// All blocks of a problem, which must be independent, as one batch at its start.
struct WholeBatch {
  explicit WholeBatch(const Problem& problem, bool as_one_block = false);

  Batch batch;
  Box box;
  std::vector<double> point;
};

// Residuals, sizes, derivatives and intermediates; with all blocks, then with some.
void check_linearization(Backend& backend, const WholeBatch& whole);

// Seeded searches by both rules, with bounds, undefined candidates and finished blocks.
void check_searches(Backend& backend, const WholeBatch& whole);

// Independent blocks with intermediates, rare forms and a limited domain.
Problem search_problem();

// Rows that compare two products of the same numbers, which a fused multiply-add tells apart.
Problem equal_products();
void check_equal_products(Backend& backend, const WholeBatch& whole);

}  // namespace qrcuda::test
