#pragma once

#include "kernels/linear/solver_pool.hpp"
#include "kernels/scaling.hpp"

namespace qrcuda {

// What the Newton driver learns about one block at its current point.
struct Direction {
  Fit fit;
  linear::Quality quality = linear::Quality::Singular;
  double decrease = 0;  // Of the norm, as the linear model predicts for a full step.
};

// A batch at a point, in host memory: residuals and their sizes, the Jacobian, the scales, and each
// block's factors. Newton's method, the verdict, the rescue, the diagnosis and sensitivities all
// use it. Vectors are the whole batch's, and threads may work on different blocks.
class Linearization {
 public:
  // The batch and box must outlive it.
  Linearization(const Batch& of, const Box& limits, std::unique_ptr<Evaluator> with,
                linear::Method method = linear::Method::Auto);

  // For a sparse block that is most of the batch.
  void borrow_solver(linear::SolverPool& pool);

  // At the evaluator's point. Each block has then to be scaled.
  void update(const Flags& active) { at = evaluator->linearize(active); }
  Fit scale(Index block) { return scale_block(batch, box, at, block, scales, threads); }
  // All of that, for a batch of one block.
  Fit move_to(std::span<const double> point);

  // Factors, and solves J solution = right_side; then the same with the last factors.
  linear::Quality solve(Index block, std::span<const double> right_side, std::span<double> solution,
                        double allowed_remainder = 0);
  void solve_again(Index block, std::span<const double> right_side, std::span<double> solution);
  linear::LinearSolver& solver_of(Index block);

  // Puts the Newton correction of a scaled block into `direction`.
  Direction find_direction(Index block, const Fit& fit);
  // The norm that the linear model predicts after a full step.
  double predicted_norm(Index block) const;

  // For a batch of one block: the derivatives of the unknowns, input by input. NaN if the Jacobian
  // is singular.
  std::vector<double> tangents();

  // A block's Jacobian with rows and columns of size 1, and the batch's entry for each of its own.
  struct Equilibrated {
    linear::Matrix matrix;
    std::vector<Index> entries;
  };
  Equilibrated equilibrated() const;

  // Those since the last call of forget_counts().
  void count_factorizations(std::map<std::string, long>& counts) const;
  void forget_counts();

  const Batch& batch;
  const Box& box;
  const std::unique_ptr<Evaluator> evaluator;
  RowValues at;
  Scales scales;
  std::vector<double> direction;
  int threads = 1;  // For the work within one block.

 private:
  linear::Traces traces_of(Index block) const;

  linear::Method method_;
  std::vector<std::shared_ptr<linear::LinearSolver>> solvers_;
  std::vector<double> last_correction_;  // By block.
  // For a batch with inputs, which is one block: its Jacobian without their columns.
  std::vector<Index> square_entries_;
  std::vector<double> square_values_;
};

}  // namespace qrcuda
