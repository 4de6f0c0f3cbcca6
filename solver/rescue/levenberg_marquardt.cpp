#include <algorithm>

#include "solver/rescue/methods.hpp"

namespace qrcuda::rescue {
namespace {

// Definitions are to hold exactly, so their rows count for much more than the others.
constexpr double definition_weight = 1e4;

// Minimises |W (r + J S z)|^2 + damping |z|^2, for the step S z.
class DampedSteps {
 public:
  explicit DampedSteps(Block& block)
      : block_(block), matrix_{block.size(), block.batch.row_start, block.batch.columns} {
    matrix_.values.resize(matrix_.columns.size());
    linear::append_diagonal(matrix_, block.free_size(), 0);
    right_side_.resize(matrix_.row_count(), 0);
    qr_ = linear::make_sparse_qr(matrix_);
  }

  void linearize(const Vector& x) {
    const Batch& batch = block_.batch;
    Vector gradient(block_.size(), 0);
    for (Index i = 0; i < block_.size(); ++i) {
      const double w = block_.scales.weight[i] * (i < block_.free_size() ? 1 : definition_weight);
      right_side_[i] = -w * block_.residual[i];
      for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
        matrix_.values[k] = w * block_.scales.jacobian[k];
        gradient[batch.columns[k]] -= matrix_.values[k] * right_side_[i];
      }
    }
    // The chain rule, from the last intermediate back.
    for (Index i = block_.size() - 1; i >= block_.free_size(); --i) {
      for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
        if (batch.columns[k] != i) {
          gradient[batch.columns[k]] -= gradient[i] * block_.scales.jacobian[k];
        }
      }
    }
    scale_ = block_.scales.variable;
    for (Index j = 0; j < block_.size(); ++j) {
      if (scale_[j] == 0) scale_[j] = 1;
      if (j >= block_.free_size()) continue;
      const double room = gradient[j] > 0 ? x[j] - block_.box.lower[j] : block_.box.upper[j] - x[j];
      scale_[j] *= std::sqrt(std::min(1.0, room / scale_[j]));
    }
    for (Index k = 0; k < batch.entry_count(); ++k) matrix_.values[k] *= scale_[batch.columns[k]];
  }

  Vector step(double damping) {
    std::fill(matrix_.values.begin() + block_.batch.entry_count(), matrix_.values.end(),
              std::sqrt(damping));
    block_.spend(qr_cost);
    qr_->factor();
    Vector step(block_.size());
    qr_->solve(right_side_, step);
    std::ranges::transform(step, scale_, step.begin(), std::multiplies<>());
    return step;
  }

 private:
  Block& block_;
  linear::Matrix matrix_;
  Vector right_side_, scale_;
  std::unique_ptr<linear::Factorization> qr_;
};

}  // namespace

bool levenberg_marquardt(Block& block, Vector& x) {
  constexpr int most_iterations = 500;
  DampedSteps steps(block);
  Vector residual;
  double factor = 1e-2;  // Times the norm, so that the damping vanishes at a root.
  int slow_steps = 0;
  for (int iteration = 0; iteration < most_iterations && block.may_go_on(); ++iteration) {
    const Fit fit = block.linearize(x);
    if (!fit.defined || block.is_close(fit)) return fit.defined;
    const double norm = std::sqrt(fit.norm);
    steps.linearize(x);
    for (int tries = 0;; ++tries, factor *= 5) {
      if (tries > 25 || !block.may_go_on()) return false;
      Vector trial = block.moved(x, steps.step(factor * std::min(norm, 1.0)), 1);
      if (!block.evaluate(trial, residual) || !(block.weighted_norm(residual) < norm)) continue;
      x = std::move(trial);
      break;
    }
    factor = std::max(factor / 4, 1e-14);
    slow_steps = block.weighted_norm(residual) > 0.9999 * norm ? slow_steps + 1 : 0;
    if (slow_steps > 15) return false;
  }
  return false;
}

}  // namespace qrcuda::rescue
