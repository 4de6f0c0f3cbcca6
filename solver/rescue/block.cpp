#include "solver/rescue/block.hpp"

#include <algorithm>

#include "kernels/host_stepper.hpp"
#include "solver/newton.hpp"

namespace qrcuda::rescue {
namespace {

// In residual passes.
constexpr double linearization_cost = 4;
constexpr double lu_cost = 10;
constexpr double solve_cost = 2;

bool all_finite(const Vector& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

Block::Block(Batch packed, Workspace& work, cpu::CpuBackend& cpu)
    : batch(std::move(packed)),
      box(work.box_of(batch)),
      residual(batch.size()),
      scales(batch),
      work_(work),
      cpu_(cpu),
      free_size_(static_cast<Index>(std::ranges::count(batch.assigned, 0))),
      kernels_(cpu.make_kernels(batch)),
      solver_(batch.row_start, batch.columns, 0, work.options.linear),
      size_(batch.size()),
      jacobian_(batch.entry_count()),
      pass_cost_(batch.entry_count() + 100.0) {
  for (const Group& group : batch.groups) {
    pass_cost_ += double(batch.system->forms[group.form].nodes.size()) * (group.count() + 8) / 16;
  }
}

bool Block::evaluate(Vector& x, Vector& residuals) {
  spend(1);
  residuals.resize(size());
  kernels_->evaluate(x, active_, {residuals});
  return all_finite(residuals);
}

Fit Block::linearize(Vector& x) {
  spend(linearization_cost);
  kernels_->evaluate(x, active_, {residual, size_, jacobian_});
  return scale_block(batch, box, {x, residual, size_, jacobian_}, 0, scales);
}

bool Block::solve(const Vector& residuals, Vector& step) {
  step.resize(size());
  const linear::Quality quality = solver_.solve({scales.jacobian, residuals, scales.weight}, step);
  spend(quality == linear::Quality::Exact ? lu_cost : lu_cost + qr_cost);
  for (double& entry : step) entry = -entry;
  return quality != linear::Quality::Singular && all_finite(step);
}

void Block::solve_again(const Vector& residuals, Vector& step) {
  spend(solve_cost);
  step.resize(size());
  solver_.solve_again(residuals, step);
  for (double& entry : step) entry = -entry;
}

Vector Block::moved(const Vector& x, const Vector& step, double length) const {
  Vector result = x;
  for (Index j = 0; j < free_size_; ++j) {
    result[j] = bounded_step(x[j], length * step[j], box.lower[j], box.upper[j]);
  }
  return result;
}

double Block::weighted_norm(const Vector& residuals) const {
  double sum = 0;
  for (Index i = 0; i < free_size_; ++i) sum += std::pow(residuals[i] * scales.weight[i], 2);
  return std::sqrt(sum);
}

double Block::step_norm(const Vector& step) const {
  double sum = 0;
  for (Index j = 0; j < free_size_; ++j) sum += std::pow(step[j] / scales.variable[j], 2);
  return std::sqrt(sum / free_size_);
}

Index Block::lost_rows() const {
  Index count = 0;
  for (Index row = 0; row < free_size_; ++row) {
    if (reach_of(batch, scales, row) <= 1e3 * std::numeric_limits<double>::epsilon() * size_[row])
      ++count;
  }
  return count;
}

bool Block::finish(Vector& x, bool& is_rank_deficient) {
  const auto stepper = make_host_stepper(batch, box, cpu_, work_.options.stepping());
  stepper->start(x);
  const NewtonResult result = run_newton(*stepper, work_, [&] {
    spend(linearization_cost + lu_cost + work_.options.candidates);
    return may_go_on() ? stepper.get() : nullptr;
  });
  x.assign(stepper->point().begin(), stepper->point().end());
  is_rank_deficient = result.rank_deficient > 0;
  return result.statuses.front() == Status::Converged;
}

}  // namespace qrcuda::rescue
