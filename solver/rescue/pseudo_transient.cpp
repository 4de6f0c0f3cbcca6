#include <algorithm>
#include <cmath>

#include "core/system/structure/matching.hpp"
#include "solver/rescue/strategy.hpp"

namespace qrcuda::rescue {
namespace {

// Implicit Euler steps on a dynamic model in which each row drives one variable. The time step
// grows as the residuals fall (switched evolution relaxation), and ends in Newton's method.
class PseudoTransient : public DirectionRule {
 public:
  PseudoTransient(Block& block, bool has_one_sign)
      : block_(block),
        linear_(block.linear),
        has_one_sign_(has_one_sign),
        inertia_(has_one_sign ? 3 : 1) {}

  bool find(const Fit& /*fit*/) override {
    if (entries_.empty()) set_up();
    double norm = 0;
    for (Index row = 0; row < block_.free_size(); ++row)
      norm += std::pow(weights_[row] * linear_.at.residual[row], 2);
    norm = std::sqrt(norm);
    if (norm_ > 0) inertia_ *= std::clamp(norm / norm_, 0.2, 4.0) / (has_one_sign_ ? 1.03 : 1.1);
    norm_ = norm;
    for (Index row = 0; row < block_.free_size(); ++row)
      linear_.at.jacobian[entries_[row]] += inertia_ * masses_[row];
    linear_.direction = block_.solve(linear_.at.residual);
    return std::isfinite(block_.step_norm(linear_.direction));
  }

  void note(int halvings) override { inertia_ *= std::ldexp(1.0, halvings); }

 private:
  // In a recycle loop, growth can make a variable's own entry a little weaker than its neighbour's.
  double strength(Index row, Index k) const {
    const double slope = linear_.at.jacobian[k];
    return (slope * sign_ < 0 ? 0.8 : 1) * std::fabs(slope) *
           linear_.scales.variable[block_.batch.columns[k]] * linear_.scales.weight[row];
  }

  // The strongest entries first; the rows that this leaves out are matched by augmenting paths.
  Matching strong_matching() const {
    const Batch& batch = block_.batch;
    Vector in_column(batch.size(), 1e-300);
    std::vector<std::tuple<double, Index, Index>> entries;
    for (Index row = 0; row < block_.free_size(); ++row) {
      for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
        entries.emplace_back(strength(row, k), row, batch.columns[k]);
        in_column[batch.columns[k]] += strength(row, k);
      }
    }
    for (auto& [weight, row, column] : entries) weight *= -weight / in_column[column];
    std::ranges::sort(entries);
    Matching matching(batch.size(), -1);
    Flags is_taken = batch.assigned;
    for (Index row = block_.free_size(); row < batch.size(); ++row) matching[row] = row;
    for (const auto& [weight, row, column] : entries) {
      if (matching[row] < 0 && std::exchange(is_taken[column], 1) == 0) matching[row] = column;
    }
    complete(matching, batch.row_start, batch.columns, batch.size());
    return matching;
  }

  void pair_up() {
    const Batch& batch = block_.batch;
    const Matching matching = strong_matching();
    entries_.clear();
    masses_.clear();
    for (Index row = 0; row < block_.free_size(); ++row) {
      Index k = batch.row_start[row];
      while (batch.columns[k] != matching[row]) ++k;
      entries_.push_back(k);
      masses_.push_back(linear_.at.jacobian[k]);
    }
  }

  // A mass with the sign of its own slope makes every root stable. If the rows are balances that
  // are all written the same way round, most slopes show which way, and the rest are real growth.
  void set_up() {
    weights_ = linear_.scales.weight;
    pair_up();
    if (!has_one_sign_) return;
    const auto rising = std::ranges::count_if(masses_, [](double mass) { return mass > 0; });
    sign_ = 2 * rising > std::ssize(masses_) ? 1 : -1;
    pair_up();
    for (double& mass : masses_) mass = std::copysign(mass, sign_);
  }

  Block& block_;
  Linearization& linear_;
  bool has_one_sign_;
  double sign_ = 0;
  std::vector<Index> entries_;  // By row: that of the variable it drives.
  Vector masses_, weights_;     // From the start.
  double inertia_;              // One over the time step.
  double norm_ = 0;
};

}  // namespace

std::unique_ptr<DirectionRule> pseudo_transient(Block& block) {
  return std::make_unique<PseudoTransient>(block, false);
}

std::unique_ptr<DirectionRule> transient_of_balances(Block& block) {
  return std::make_unique<PseudoTransient>(block, true);
}

}  // namespace qrcuda::rescue
