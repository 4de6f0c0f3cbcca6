#include "kernels/scenarios/elimination.hpp"

#include <klu.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/system/structure/buckets.hpp"
#include "core/system/structure/matching.hpp"
#include "kernels/linear/strong_diagonal.hpp"

namespace qrcuda::scenarios {
namespace {

// Beyond this the factors are mostly dense, and a multifrontal method is faster for each scenario.
constexpr double most_flops = 4e7;

// Compressed columns.
struct Pattern {
  explicit Pattern(size_t columns = 0, size_t entries = 0)
      : start(columns + 1), rows(entries), values(entries) {}
  std::span<Index> column(Index j) { return {rows.data() + start[j], rows.data() + start[j + 1]}; }

  std::vector<Index> start, rows;
  std::vector<double> values;
};

// KLU's block-triangular order and pivots, and the patterns of its factors in that order.
struct Pivots {
  std::vector<Index> row_at, column_at, block_start;
  Pattern lower, upper;
};

// Each row is renamed for its strong column and comes first there, which is where KLU looks first.
Pattern with_strong_diagonal(const linear::Matrix& matrix, const std::vector<Index>& diagonal) {
  const Transpose by_column = transpose(matrix.row_start, matrix.columns, matrix.column_count);
  Pattern a(matrix.column_count, matrix.columns.size());
  a.start = by_column.column_start;
  for (Index j = 0; j < matrix.column_count; ++j) {
    for (Index k = a.start[j]; k < a.start[j + 1]; ++k) {
      a.rows[k] = diagonal[by_column.rows[k]];
      a.values[k] = matrix.values[by_column.source[k]];
      if (a.rows[k] != j) continue;
      std::swap(a.rows[k], a.rows[a.start[j]]);
      std::swap(a.values[k], a.values[a.start[j]]);
    }
  }
  return a;
}

// KLU calls it for each block, and wants an estimate of the fill back, or 0 for a failure.
Index dissect(Index size, Index* column_start, Index* rows, Index* order, klu_common* /*common*/) {
  return linear::order_by_dissection(size, column_start, rows, order) ? 2 * column_start[size] + 1
                                                                      : 0;
}

std::vector<Index> with_slacks_first(const GivenPivots& given, std::span<const Index> order) {
  std::vector<Index> result;
  std::vector<bool> is_slack(order.size());
  for (const GivenPivots::Slack& slack : given.slacks)
    is_slack[result.emplace_back(slack.column)] = true;
  std::ranges::copy_if(order, std::back_inserter(result), [&](Index j) { return !is_slack[j]; });
  return result;
}

// KLU's factors in one order.
class Trial {
 public:
  enum Order { Amd = 0, Colamd = 1, Dissection = 3 };

  Trial(Pattern& a, const GivenPivots& given, Order order) : size_(Index(a.start.size()) - 1) {
    klu_defaults(&common_);
    common_.scale = -1;
    common_.tol = 0.05;  // Stricter than for one solve, as these must serve the neighbours too.
    common_.ordering = order;
    common_.user_order = dissect;
    analyze(klu_analyze(size_, a.start.data(), a.rows.data(), &common_));
    predicted_flops = symbolic_->est_flops;
    if (given.slacks.empty()) return;
    std::vector<Index> columns = with_slacks_first(given, {symbolic_->Q, size_t(size_)});
    common_.btf = 0;
    analyze(klu_analyze_given(size_, a.start.data(), a.rows.data(), columns.data(), columns.data(),
                              &common_));
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() {
    klu_free_numeric(&numeric_, &common_);
    klu_free_symbolic(&symbolic_, &common_);
  }

  // Gives the flops, which are infinite if the matrix is singular.
  double factor(Pattern& a) {
    numeric_ = klu_factor(a.start.data(), a.rows.data(), a.values.data(), symbolic_, &common_);
    if (common_.status < KLU_OK) throw std::bad_alloc();
    return numeric_ != nullptr && klu_flops(symbolic_, numeric_, &common_) != 0 ? common_.flops
                                                                                : infinity;
  }

  Pivots pivots() {
    Pivots p{std::vector<Index>(size_), std::vector<Index>(size_),
             std::vector<Index>(symbolic_->nblocks + 1), Pattern(size_, numeric_->lnz),
             Pattern(size_, numeric_->unz)};
    klu_extract(numeric_, symbolic_, p.lower.start.data(), p.lower.rows.data(),
                p.lower.values.data(), p.upper.start.data(), p.upper.rows.data(),
                p.upper.values.data(), nullptr, nullptr, nullptr, p.row_at.data(),
                p.column_at.data(), nullptr, p.block_start.data(), &common_);
    return p;
  }

  double predicted_flops = 0;  // By AMD alone, for pivots on the diagonal.

 private:
  void analyze(klu_symbolic* made) {
    klu_free_symbolic(&symbolic_, &common_);
    if ((symbolic_ = made) == nullptr) throw std::bad_alloc();
  }

  Index size_;
  klu_common common_{};
  klu_symbolic* symbolic_ = nullptr;
  klu_numeric* numeric_ = nullptr;
};

// Where many pivots leave the diagonal, as in a network of pipes, COLAMD's order may fill in less.
std::optional<Pivots> choose_pivots(const linear::Matrix& matrix, Ordering ordering,
                                    const GivenPivots& given) {
  const std::vector<Index> diagonal = linear::strong_diagonal(matrix, given.column_of);
  Pattern a = with_strong_diagonal(matrix, diagonal);
  auto best = std::make_unique<Trial>(a, given, Trial::Amd);
  const double predicted = best->predicted_flops;
  if (predicted > most_flops) throw std::length_error("its factors fill in heavily");
  if (ordering == Ordering::LeastDepth) best = std::make_unique<Trial>(a, given, Trial::Dissection);
  double flops = best->factor(a);
  if (std::isinf(flops)) return std::nullopt;
  if (ordering == Ordering::LeastWork && flops > 2 * predicted) {
    auto other = std::make_unique<Trial>(a, given, Trial::Colamd);
    if (const double fewer = other->factor(a); fewer < flops) {
      flops = fewer;
      best = std::move(other);
    }
  }
  if (flops > 2 * most_flops) throw std::length_error("its factors fill in heavily");
  Pivots pivots = best->pivots();
  const std::vector<Index> row_of = invert(diagonal, matrix.column_count);
  for (Index& row : pivots.row_at) row = row_of[row];
  return pivots;
}

// Spells out left-looking LU. Positions are those after pivoting.
class Writer {
 public:
  Writer(const linear::Matrix& matrix, std::span<const int> entry_slots, const Slots& at,
         Pivots pivots)
      : at_(at),
        pivots_(std::move(pivots)),
        entry_slots_(entry_slots),
        by_column_(transpose(matrix.row_start, matrix.columns, matrix.column_count)),
        position_of_row_(invert(pivots_.row_at, matrix.column_count)),
        source_(matrix.column_count, at.zero),
        terms_(matrix.column_count),
        lower_(matrix.column_count),
        before_(matrix.column_count),
        after_(matrix.column_count),
        inverse_pivot_(matrix.column_count) {
    result_.slot_count = at.count;
  }

  Elimination write(std::span<const GivenPivots::Slack> slacks) && {
    const std::vector<Index>& start = pivots_.block_start;
    for (size_t block = 0; block + 1 < start.size(); ++block) {
      for (Index j = start[block]; j < start[block + 1]; ++j) factor_column(j, start[block]);
    }
    for (size_t block = start.size() - 1; block > 0; --block)
      solve_block(start[block - 1], start[block]);
    for (const GivenPivots::Slack& slack : slacks) sharpen(slack);
    for (Operations* part : {&result_.factor, &result_.solve}) {
      part->depth_start = {0, static_cast<int>(part->list.size())};
    }
    result_.order_sign =
        linear::permutation_sign(pivots_.row_at) * linear::permutation_sign(pivots_.column_at);
    return std::move(result_);
  }

 private:
  struct Entry {
    Index position;
    int slot;
  };

  // Without a target it takes a new slot, or none if there is nothing to compute.
  int emit(Operations& part, int source, std::vector<Term>& terms, int factor, int target = -1) {
    if (target < 0 && terms.empty() && factor == at_.one) return source;
    if (target < 0) target = result_.slot_count++;
    const auto first = static_cast<int>(part.terms.size());
    part.terms.insert(part.terms.end(), terms.begin(), terms.end());
    part.list.push_back({target, source, factor, first, static_cast<int>(part.terms.size())});
    terms.clear();
    return target;
  }

  int finish_entry(Index i, int factor) {
    return emit(result_.factor, std::exchange(source_[i], at_.zero), terms_[i], factor);
  }

  void factor_column(Index j, Index block_first) {
    const Index column = pivots_.column_at[j];
    for (Index k = by_column_.column_start[column]; k < by_column_.column_start[column + 1]; ++k) {
      const Index i = position_of_row_[by_column_.rows[k]];
      const int slot = entry_slots_[by_column_.source[k]];
      i < block_first ? before_[i].push_back({j, slot}) : void(source_[i] = slot);
    }
    std::ranges::sort(pivots_.upper.column(j));
    for (const Index k : pivots_.upper.column(j)) {
      if (k == j) continue;
      const int slot = finish_entry(k, at_.one);
      after_[k].push_back({j, slot});
      for (const Entry below : lower_[k]) terms_[below.position].push_back({below.slot, slot});
    }
    inverse_pivot_[j] = finish_entry(j, pivot);
    for (const Index i : pivots_.lower.column(j)) {
      if (i != j) lower_[j].push_back({i, finish_entry(i, inverse_pivot_[j])});
    }
  }

  int solution(Index position) const { return at_.correction + pivots_.column_at[position]; }

  void solve_block(Index first, Index last) {
    std::vector<int> forward(last - first);
    for (Index i = first; i < last; ++i) {
      for (const Entry known : before_[i])
        terms_[i].push_back({known.slot, solution(known.position)});
      forward[i - first] = at_.residual + pivots_.row_at[i];
      if (lower_[i].empty()) continue;  // No other row needs it, so its terms can wait.
      if (!terms_[i].empty()) {
        forward[i - first] =
            emit(result_.solve, forward[i - first], terms_[i], at_.one, at_.partial + partials_++);
      }
      for (const Entry below : lower_[i])
        terms_[below.position].push_back({below.slot, forward[i - first]});
    }
    for (Index i = last - 1; i >= first; --i) {
      // The unknown that was found last comes last, so that the other terms need not wait for it.
      for (auto right = after_[i].rbegin(); right != after_[i].rend(); ++right)
        terms_[i].push_back({right->slot, solution(right->position)});
      emit(result_.solve, forward[i - first], terms_[i], inverse_pivot_[i], solution(i));
    }
  }

  // From its pivot's row, a slack that should be 0 comes out as rounding, which no verdict accepts.
  // So its row a slack + b other = r gives it anew, as (b^2 slack + a r) / (a^2 + b^2).
  void sharpen(const GivenPivots::Slack& slack) {
    const int a = entry_slots_[slack.entry], b = entry_slots_[slack.other_entry];
    const auto negated = [&](std::vector<Term> products, int factor) {
      return emit(result_.factor, at_.zero, products, factor);
    };
    const int inverse = negated({{negated({{a, a}, {b, b}}, at_.one), at_.one}}, pivot);
    const int kept = negated({{b, b}}, negated({{inverse, at_.one}}, at_.one));
    const int x = at_.correction + slack.column;
    std::vector<Term> none, from_row{{negated({{a, at_.one}}, inverse), at_.residual + slack.row}};
    emit(result_.solve, x, none, kept, x);
    emit(result_.solve, x, from_row, at_.one, x);
  }

  const Slots& at_;
  Pivots pivots_;
  std::span<const int> entry_slots_;
  Transpose by_column_;
  std::vector<Index> position_of_row_;
  // Of the column or block at hand, by row.
  std::vector<int> source_;
  std::vector<std::vector<Term>> terms_;
  std::vector<std::vector<Entry>> lower_;           // By column.
  std::vector<std::vector<Entry>> before_, after_;  // By row: of blocks solved before, and of U.
  std::vector<int> inverse_pivot_;
  int partials_ = 0;
  Elimination result_;
};

}  // namespace

std::optional<Elimination> plan_elimination(const linear::Matrix& matrix,
                                            std::span<const int> entry_slots, const Slots& at,
                                            Ordering ordering, const GivenPivots& given) {
  std::optional<Pivots> pivots = choose_pivots(matrix, ordering, given);
  if (!pivots) return std::nullopt;
  return Writer(matrix, entry_slots, at, std::move(*pivots)).write(given.slacks);
}

Operations by_depth(const Operations& operations, int slot_count) {
  std::vector<Index> ready_at(slot_count, 0);
  std::vector<Index> depths;
  for (const Operation& operation : operations.list) {
    Index depth = ready_at[operation.source];
    if (operation.factor != pivot) depth = std::max(depth, ready_at[operation.factor]);
    for (int k = operation.first_term; k < operation.last_term; ++k) {
      depth = std::max(
          {depth, ready_at[operations.terms[k].left], ready_at[operations.terms[k].right]});
    }
    depths.push_back(depth);
    ready_at[operation.target] = depth + 1;
  }
  Buckets order = make_buckets(depths, std::ranges::max(depths) + 1);
  Operations sorted{{}, operations.terms, std::move(order.start)};
  for (const Index k : order.items) sorted.list.push_back(operations.list[k]);
  return sorted;
}

}  // namespace qrcuda::scenarios
