#include "kernels/host_evaluator.hpp"

#include <algorithm>

#include "kernels/linear/row_partition.hpp"

namespace qrcuda {
namespace {

class HostEvaluator : public Evaluator {
 public:
  HostEvaluator(const Batch& batch, const Box& box, std::unique_ptr<RowKernels> kernels,
                int threads)
      : batch_(batch),
        box_(box),
        threads_(threads),
        kernels_(std::move(kernels)),
        residual_(batch.size()),
        size_(batch.size()),
        jacobian_(batch.entry_count()),
        trial_residual_(batch.size()) {}

  void set_point(std::span<const double> point) override {
    point_.assign(point.begin(), point.end());
    trial_ = point_;
  }
  std::span<const double> point() override { return point_; }

  RowValues linearize(const Flags& active) override {
    kernels_->evaluate(point_, active, {residual_, size_, jacobian_});
    return {point_, residual_, size_, jacobian_};
  }

  std::span<const double> residuals_at(std::span<double> point, const Flags& active) override {
    kernels_->evaluate(point, active, {trial_residual_});
    return trial_residual_;
  }

  void set_direction(std::span<const double> direction, std::span<const double> weights) override {
    direction_ = direction;
    weights_ = weights;
  }

  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override {
    Flags searching = active;
    std::vector<Index> blocks;
    for (Index block = 0; block < batch_.block_count(); ++block) {
      if (active[block] != 0) blocks.push_back(block);
    }
    for (const Index block : blocks) choices[block] = {round.may_skip_test ? round.first : -1, 0};
    std::vector<Index> left = round.may_skip_test ? std::vector<Index>{} : blocks;
    for (int k = round.first; k < round.first + round.count && !left.empty(); ++k) {
      for (const Index block : left) step(block, k, trial_);
      kernels_->evaluate(trial_, searching, {trial_residual_});
      for (const Index block : left) {
        const StepChoice candidate{k, trial_norm(block)};
        if (!is_better(candidate, choices[block], goals[block], round.lowest_norm)) continue;
        choices[block] = candidate;
        if (!round.lowest_norm) searching[block] = 0;
      }
      std::erase_if(left, [&](Index block) { return searching[block] == 0; });
    }
    for (const Index block : blocks) {
      if (choices[block].halvings >= 0) step(block, choices[block].halvings, point_);
    }
  }

 private:
  void step(Index block, int halvings, std::vector<double>& target) const {
    partition_of(block).each_in_vectors(
        [to = target.data(), x = point_.data(), direction = direction_.data(),
         length = step_length(halvings), lower = box_.lower.data(), upper = box_.upper.data()](
            Index j) { to[j] = bounded_step(x[j], length * direction[j], lower[j], upper[j]); });
  }

  double trial_norm(Index block) const {
    return partition_of(block).reduce([&](Index first, Index last) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index i = first; i < last; ++i) {
        const double scaled = weights_[i] * trial_residual_[i];
        sum += scaled * scaled;
      }
      return sum;
    });
  }

  linear::RowPartition partition_of(Index block) const {
    return {batch_.block_start[block], batch_.block_start[block + 1], threads_};
  }

  const Batch& batch_;
  const Box& box_;
  int threads_;
  std::unique_ptr<RowKernels> kernels_;
  std::vector<double> point_, residual_, size_, jacobian_;
  std::span<const double> direction_, weights_;
  std::vector<double> trial_, trial_residual_;
};

}  // namespace

std::unique_ptr<Evaluator> make_host_evaluator(const Batch& batch, const Box& box,
                                               std::unique_ptr<RowKernels> kernels, int threads) {
  return std::make_unique<HostEvaluator>(batch, box, std::move(kernels), threads);
}

}  // namespace qrcuda
