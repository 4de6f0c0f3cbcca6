#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/system/builder.hpp"

namespace qrcuda::nl {

struct Range {
  double lower = -infinity;
  double upper = infinity;
  // If not -1, the constraint complements this variable, and those are the variable's bounds.
  Index complement = -1;
};

struct Term {
  Index variable;
  double coefficient;
};

// Adds the terms to the expression.
void add_terms(std::span<const Term> terms, Expression& expression);

// A constraint is its C segment, plus its J segment, less its right-hand side. Those come in any
// order, so they are kept here until the end. Each piece of the file may be read by its own thread.
class Constraints {
 public:
  Constraints(Index count, std::span<const size_t> piece_bytes);

  // These return false if the constraint has that segment already.
  bool add_nonlinear_part(size_t piece, Index constraint, const Expression& expression);
  bool add_linear_part(size_t piece, Index constraint, std::span<const Term> terms);

  // -1 if each has its C segment.
  Index first_missing() const;
  void add_to(SystemBuilder& builder, std::span<const Range> ranges, int threads) const;

 private:
  struct alignas(64) Store {
    std::vector<Node> nodes;
    std::vector<double> constants;
    std::vector<Term> terms;
  };
  struct Place {
    bool claim(size_t by) { return piece.exchange(int(by), std::memory_order_relaxed) < 0; }

    std::atomic<int> piece = -1;
    Index count = 0;
    size_t first = 0, first_constant = 0;
  };

  std::vector<Index> equal_shares(int count) const;
  void add_rows(Index first, Index last, std::span<const Range> ranges,
                SystemBuilder& builder) const;

  std::vector<Store> stores_;
  std::vector<Place> nonlinear_, linear_;
};

}  // namespace qrcuda::nl
