#include "readers/nl/constraints.hpp"

#include <algorithm>

#include "core/support/parallel.hpp"

namespace qrcuda::nl {
namespace {

// The body f becomes min(max(f, x - upper), x - lower). That is 0 just where f is 0, or x is at its
// lower bound and f is positive, or x is at its upper bound and f is negative.
void add_condition(const Range& range, Expression& body) {
  for (const auto& [bound, op] : {std::pair(range.upper, Op::Max), {range.lower, Op::Min}}) {
    if (std::isinf(bound)) continue;
    body.variable(range.complement);
    body.constant(bound);
    body.apply(Op::Sub);
    body.apply(op);
  }
}

}  // namespace

void add_terms(std::span<const Term> terms, Expression& expression) {
  if (terms.empty()) return;
  const bool is_zero = expression.nodes().size() == 1 && expression.constants().size() == 1 &&
                       expression.constants()[0] == 0;
  if (is_zero) expression.clear();
  for (const Term& term : terms) {
    expression.constant(term.coefficient);
    expression.variable(term.variable);
    expression.apply(Op::Mul);
  }
  expression.sum(static_cast<Index>(terms.size()) + (is_zero ? 0 : 1));
}

Constraints::Constraints(Index count, std::span<const size_t> piece_bytes)
    : stores_(piece_bytes.size()), nonlinear_(count), linear_(count) {
  // Generous guesses, which spare the copies of growth; unused pages cost nothing.
  for (size_t piece = 0; piece < stores_.size(); ++piece) {
    stores_[piece].nodes.reserve(piece_bytes[piece] / 5);
    stores_[piece].constants.reserve(piece_bytes[piece] / 16);
  }
  // Last, as they are mostly unused: the pages that are then lie where later work will reuse them.
  for (size_t piece = 0; piece < stores_.size(); ++piece)
    stores_[piece].terms.reserve(piece_bytes[piece] / 9);
}

bool Constraints::add_nonlinear_part(size_t piece, Index constraint, const Expression& expression) {
  Place& place = nonlinear_[constraint];
  if (!place.claim(piece)) return false;
  auto& [nodes, constants, terms] = stores_[piece];
  place.first = nodes.size();
  place.first_constant = constants.size();
  place.count = static_cast<Index>(expression.nodes().size());
  nodes.insert(nodes.end(), expression.nodes().begin(), expression.nodes().end());
  constants.insert(constants.end(), expression.constants().begin(), expression.constants().end());
  return true;
}

bool Constraints::add_linear_part(size_t piece, Index constraint, std::span<const Term> terms) {
  Place& place = linear_[constraint];
  if (!place.claim(piece)) return false;
  std::vector<Term>& all = stores_[piece].terms;
  place.first = all.size();
  place.count = static_cast<Index>(terms.size());
  all.insert(all.end(), terms.begin(), terms.end());
  return true;
}

Index Constraints::first_missing() const {
  const auto missing = std::ranges::find_if(nonlinear_, [](const Place& p) { return p.piece < 0; });
  return missing == nonlinear_.end() ? -1 : static_cast<Index>(missing - nonlinear_.begin());
}

void Constraints::add_to(SystemBuilder& builder, std::span<const Range> ranges, int threads) const {
  const auto count = static_cast<Index>(nonlinear_.size());
  if (threads <= 1) return add_rows(0, count, ranges, builder);
  const std::vector<Index> edges = equal_shares(threads);
  std::vector<SystemBuilder> sequels(threads, SystemBuilder(0));
  parallel_for(threads, threads, [&](size_t k) {
    SystemBuilder sequel = builder.sequel();
    add_rows(edges[k], edges[k + 1], ranges, sequel);
    sequels[k] = std::move(sequel);
  });
  builder.append(std::move(sequels), threads);
}

// By their nodes. Each share finds its forms anew, so there are no more than threads.
std::vector<Index> Constraints::equal_shares(int count) const {
  constexpr size_t nodes_per_row = 24, nodes_per_term = 5;  // What these cost.
  std::vector<size_t> before{0};
  before.reserve(nonlinear_.size() + 1);
  for (size_t k = 0; k < nonlinear_.size(); ++k)
    before.push_back(before.back() + nodes_per_row + nonlinear_[k].count +
                     nodes_per_term * linear_[k].count);
  std::vector<Index> edges;
  for (int share = 0; share <= count; ++share) {
    const size_t wanted = before.back() * share / count;
    edges.push_back(static_cast<Index>(std::ranges::lower_bound(before, wanted) - before.begin()));
  }
  return edges;
}

void Constraints::add_rows(Index first, Index last, std::span<const Range> ranges,
                           SystemBuilder& builder) const {
  Expression expression;
  for (Index constraint = first; constraint < last; ++constraint) {
    const Place &nonlinear = nonlinear_[constraint], &linear = linear_[constraint];
    const Store& store = stores_[nonlinear.piece];
    expression.assign(std::span(store.nodes).subspan(nonlinear.first, nonlinear.count),
                      store.constants.data() + nonlinear.first_constant);
    if (linear.piece >= 0)
      add_terms(std::span(stores_[linear.piece].terms).subspan(linear.first, linear.count),
                expression);
    const Range& range = ranges[constraint];
    if (range.complement >= 0) {
      add_condition(range, expression);
    } else if (range.lower == range.upper) {
      expression.constant(range.lower);
      expression.apply(Op::Sub);
    }
    const Index equation = builder.add_equation(expression);
    if (range.complement < 0 && range.lower != range.upper)
      builder.make_inequality(equation, range.lower, range.upper);
  }
}

}  // namespace qrcuda::nl
