#include <algorithm>
#include <numeric>

#include "kernels/linear/augmented_lu.hpp"
#include "solver/rescue/strategy.hpp"

namespace qrcuda::rescue {
namespace {

// Definitions are to hold exactly, so their rows count for much more than the others.
constexpr double definition_weight = 1e4;

// Minimises |W (r + J S z)|^2 + damping |z|^2, for the step S z.
class DampedSteps : public DirectionRule {
 public:
  DampedSteps(Block& block, bool only_settles)
      : block_(block),
        only_settles_(only_settles),
        matrix_{block.size(), block.batch.row_start, block.batch.columns,
                Vector(block.batch.entry_count())},
        right_side_(block.size()),
        lu_(matrix_, block.free_size(), only_settles) {}

  bool find(const Fit& fit) override {
    constexpr int most_slow_steps = 15;
    linearize(block_.linear.at.point);
    ++steps_;
    if (only_settles_) {
      block_.linear.direction = step(
          std::inner_product(right_side_.begin(), right_side_.end(), right_side_.begin(), 0.0));
      return true;
    }
    block_.linear.direction = step(factor_ * std::min(std::sqrt(fit.norm), 1.0));
    slow_steps_ = block_.linear.predicted_norm(0) > 0.9998 * fit.norm ? slow_steps_ + 1 : 0;
    return slow_steps_ <= most_slow_steps;
  }

  bool is_done() const override { return only_settles_ && steps_ == 2; }

  void note(int halvings) override {
    factor_ =
        halvings == 0 ? std::max(factor_ / 4, 1e-14) : factor_ * std::pow(5, std::min(halvings, 4));
  }

 private:
  void linearize(std::span<const double> x) {
    const Batch& batch = block_.batch;
    Vector gradient(block_.size(), 0);
    for (Index i = 0; i < block_.size(); ++i) {
      const double w = (only_settles_ ? 1 : block_.linear.scales.weight[i]) *
                       (i < block_.free_size() ? 1 : definition_weight);
      right_side_[i] = -w * block_.linear.at.residual[i];
      for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
        matrix_.values[k] = w * block_.linear.at.jacobian[k];
        gradient[batch.columns[k]] -= matrix_.values[k] * right_side_[i];
      }
    }
    // The chain rule, from the last intermediate back.
    for (Index i = block_.size() - 1; i >= block_.free_size(); --i) {
      for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
        if (batch.columns[k] != i) {
          gradient[batch.columns[k]] -= gradient[i] * block_.linear.at.jacobian[k];
        }
      }
    }
    scale_ = block_.linear.scales.variable;
    for (Index j = 0; j < block_.size(); ++j) {
      if (scale_[j] == 0 || only_settles_) scale_[j] = 1;
      if (j >= block_.free_size() || only_settles_) continue;
      const double room = gradient[j] > 0 ? x[j] - block_.box.lower[j] : block_.box.upper[j] - x[j];
      scale_[j] *= std::sqrt(std::min(1.0, room / scale_[j]));
    }
    for (Index k = 0; k < batch.entry_count(); ++k) matrix_.values[k] *= scale_[batch.columns[k]];
  }

  Vector step(double damping) {
    block_.spend(qr_cost);
    Vector step = lu_.solve(right_side_, std::sqrt(damping));
    step.resize(block_.size(), not_a_number);
    std::ranges::transform(step, scale_, step.begin(), std::multiplies<>());
    return step;
  }

  Block& block_;
  bool only_settles_;
  int steps_ = 0;
  double factor_ = 1e-2;  // Times the norm, so that the damping vanishes at a root.
  int slow_steps_ = 0;
  linear::Matrix matrix_;
  Vector right_side_, scale_;
  linear::AugmentedLu lu_;
};

}  // namespace

std::unique_ptr<DirectionRule> damped_least_squares(Block& block) {
  return std::make_unique<DampedSteps>(block, false);
}

std::unique_ptr<DirectionRule> settling(Block& block) {
  return std::make_unique<DampedSteps>(block, true);
}

}  // namespace qrcuda::rescue
