#pragma once

#include <map>
#include <string>

#include "kernels/linear/linear_solver.hpp"
#include "kernels/scaling.hpp"

namespace qrcuda {

// What the Newton driver learns about one block at its current point.
struct Direction {
  Fit fit;
  linear::Quality quality = linear::Quality::Singular;
  double decrease = 0;  // Of the norm, as the linear model predicts for a full step.
};

struct Effort {
  double evaluate_seconds = 0;
  double factor_seconds = 0;
  std::map<std::string, long> factorizations;  // By method.

  Effort& operator+=(const Effort& other);
};

// The whole Newton step for a batch: evaluate, scale, factor, solve, try steps. Vectors and
// matrices stay behind this boundary; the driver sees a few numbers per block.
class Stepper {
 public:
  Stepper(const Batch& batch, const Box& box, std::unique_ptr<Evaluator> evaluator,
          linear::Method method, int threads);

  Index block_count() const { return batch_.block_count(); }
  bool is_on_gpu() const { return evaluator_->is_on_gpu(); }
  void set_point(std::span<const double> point) { evaluator_->set_point(point); }
  std::span<const double> point() { return evaluator_->point(); }
  // Carries on from the same point with another evaluator.
  void move_to(std::unique_ptr<Evaluator> evaluator);

  void find_directions(const Flags& active, std::span<Direction> directions);
  // Along each block's latest direction.
  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices);

  double evaluate_seconds() const { return effort_.evaluate_seconds; }
  Effort effort() const;

 private:
  Direction find_direction(const Linearization& at, Index block);
  double linear_norm(const Linearization& at, Index block) const;

  const Batch& batch_;
  const Box& box_;
  std::unique_ptr<Evaluator> evaluator_;
  int threads_;
  std::vector<std::unique_ptr<linear::LinearSolver>> solvers_;
  Scales scales_;
  std::vector<double> direction_;
  std::vector<double> last_correction_;  // By block.
  bool direction_is_sent_ = false;
  Effort effort_;
};

}  // namespace qrcuda
