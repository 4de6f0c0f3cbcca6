#include "kernels/host_stepper.hpp"

#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace qrcuda {
namespace {

class HostStepper : public Stepper {
 public:
  HostStepper(const Batch& batch, const Box& box, Backend& backend, const Stepping& stepping,
              linear::SolverPool* pool)
      : batch_(batch),
        evaluator_(backend.make_evaluator(batch, box, stepping.candidates)),
        directions_(batch, box, stepping.method),
        candidates_(stepping.candidates),
        threads_(threads_for(20 * size_t(batch.entry_count()), stepping.threads)) {
    if (pool != nullptr) directions_.borrow_solver(*pool);
  }

  Index block_count() const override { return batch_.block_count(); }
  bool is_on_gpu() const override { return evaluator_->is_on_gpu(); }
  std::span<const double> point() override { return evaluator_->point(); }
  int round_size() const override { return candidates_; }

  void start(std::span<const double> point) override {
    evaluator_->set_point(point);
    directions_.forget_counts();
    effort_ = {};
  }

  void find_directions(const Flags& active, std::span<Direction> directions) override {
    const Stopwatch evaluating;
    const Linearization at = evaluator_->linearize(active);
    effort_.evaluate_seconds += evaluating.seconds();
    const ScopedTimer timer(effort_.factor_seconds);
    parallel_for(active.size(), threads_, [&](size_t block) {
      if (active[block] != 0) directions[block] = directions_.find(at, static_cast<Index>(block));
    });
    evaluator_->set_direction(directions_.direction(), directions_.weights());
  }

  void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                 std::span<StepChoice> choices) override {
    const ScopedTimer timer(effort_.evaluate_seconds);
    evaluator_->try_steps(active, round, goals, choices);
  }

  Effort effort() const override {
    Effort effort = effort_;
    directions_.count_factorizations(effort.factorizations);
    return effort;
  }

 private:
  const Batch& batch_;
  std::unique_ptr<Evaluator> evaluator_;
  HostDirections directions_;
  int candidates_, threads_;
  Effort effort_;
};

}  // namespace

HostDirections::HostDirections(const Batch& batch, const Box& box, linear::Method method)
    : batch_(batch),
      box_(box),
      method_(method),
      solvers_(batch.block_count()),
      scales_(batch),
      direction_(batch.size(), 0),
      last_correction_(batch.block_count(), infinity) {}

void HostDirections::borrow_solver(linear::SolverPool& pool) {
  if (batch_.block_count() > 1 || batch_.size() <= linear::largest_dense) return;
  solvers_[0] = pool.solver_for(batch_.row_start, batch_.columns, method_);
}

Direction HostDirections::find(const Linearization& at, Index block) {
  Direction result{scale_block(batch_, box_, at, block, scales_)};
  if (!result.fit.defined) return result;
  const Index first = batch_.block_start[block];
  const Index size = batch_.block_start[block + 1] - first;
  const std::span<double> direction = std::span(direction_).subspan(first, size);
  result.quality = solver_of(block).solve(
      {.values = std::span(scales_.jacobian).subspan(batch_.row_start[first]),
       .right_side = at.residual.subspan(first, size),
       .row_scale = std::span(scales_.weight).subspan(first, size),
       .barely_changed = last_correction_[block] < linear::small_move},
      direction);
  for (double& entry : direction) entry = -entry;
  if (result.quality == linear::Quality::Singular ||
      !measure_correction(batch_, box_, at.point, direction_, block, result.fit.errors)) {
    result.quality = linear::Quality::Singular;
    result.fit.errors.correction = 0;
    std::ranges::fill(direction, 0);
  }
  last_correction_[block] = result.fit.errors.correction;
  result.decrease = result.fit.norm;
  if (result.quality != linear::Quality::Exact) result.decrease -= linear_norm(at, block);
  return result;
}

void HostDirections::count_factorizations(std::map<std::string, long>& counts) const {
  for (const auto& solver : solvers_) {
    if (solver) solver->count_factorizations(counts);
  }
}

void HostDirections::forget_counts() {
  for (const auto& solver : solvers_) {
    if (solver) solver->forget_counts();
  }
}

linear::LinearSolver& HostDirections::solver_of(Index block) {
  if (!solvers_[block]) {
    const Index first = batch_.block_start[block];
    solvers_[block] = std::make_shared<linear::LinearSolver>(
        std::span(batch_.row_start).subspan(first, batch_.block_start[block + 1] - first + 1),
        batch_.columns, first, method_);
  }
  return *solvers_[block];
}

double HostDirections::linear_norm(const Linearization& at, Index block) const {
  double norm = 0;
  for (Index i = batch_.block_start[block]; i < batch_.block_start[block + 1]; ++i) {
    double predicted = at.residual[i];
    for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k) {
      predicted += scales_.jacobian[k] * direction_[batch_.columns[k]];
    }
    norm += predicted * scales_.weight[i] * predicted * scales_.weight[i];
  }
  return norm;
}

std::unique_ptr<Stepper> make_host_stepper(const Batch& batch, const Box& box, Backend& backend,
                                           const Stepping& stepping, linear::SolverPool* pool) {
  return std::make_unique<HostStepper>(batch, box, backend, stepping, pool);
}

}  // namespace qrcuda
