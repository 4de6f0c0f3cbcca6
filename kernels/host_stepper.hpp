#pragma once

#include "kernels/stepper.hpp"

namespace qrcuda {

// The Newton step on the CPU.
class HostStepper : public Stepper {
 public:
  // The batch and box must outlive it.
  HostStepper(const Batch& batch, const Box& box, Backend& backend, const Stepping& stepping);

  Index block_count() const override { return linear.batch.block_count(); }
  bool is_on_gpu() const override { return false; }
  std::span<const double> point() override { return linear.evaluator->point(); }
  int round_size() const override { return candidates_; }
  int determinant_sign(Index block) override { return linear.solver_of(block).determinant_sign(); }

  void start(std::span<const double> point) override;
  void find_directions(const Flags& active, std::span<Direction> directions) override;
  void probe(const Flags& active, double level, std::span<double> error_ratios) override;
  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override;
  Effort effort() const override;

  Linearization linear;

 private:
  int candidates_, threads_;
  Effort effort_;
};

}  // namespace qrcuda
