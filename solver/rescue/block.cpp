#include "solver/rescue/block.hpp"

#include <algorithm>

namespace qrcuda::rescue {
namespace {

// In residual passes.
constexpr double linearization_cost = 4;
constexpr double lu_cost = 10;
constexpr double solve_cost = 2;
constexpr double closer_look_cost = 500, precise_step_cost = 40;

}  // namespace

Block::Block(Batch packed, Workspace& work, cpu::CpuBackend& cpu, Judge& judge)
    : batch(std::move(packed)),
      box(work.box_of(batch)),
      linear(batch, box, cpu.make_evaluator(batch, box, 1), work.options.linear),
      work_(work),
      cpu_(cpu),
      judge_(judge),
      free_size_(batch.free_size()),
      pass_cost_(batch.entry_count() + 100.0) {
  linear.threads = work.threads;
  for (const Group& group : batch.groups) {
    pass_cost_ += double(batch.system->forms[group.form].nodes.size()) * (group.count() + 8) / 16;
  }
}

Block Block::part(std::span<const Index> rows, std::span<const Index> unknowns) {
  if (!packer_) packer_.emplace(work_.system);
  return {packer_->pack(rows, unknowns), work_, cpu_, judge_};
}

std::span<const double> Block::evaluate(Vector& x) {
  spend(1);
  return linear.evaluator->residuals_at(x, {1});
}

Fit Block::linearize() {
  spend(linearization_cost);
  linear.update({1});
  return linear.scale(0);
}

Fit Block::linearize(const Vector& x) {
  spend(linearization_cost);
  return linear.move_to(x);
}

void Block::spend_on_factors(linear::Quality quality) {
  spend(quality == linear::Quality::Exact ? lu_cost : lu_cost + qr_cost);
}

Direction Block::newton_direction(const Fit& fit) {
  const Direction found = linear.find_direction(0, fit);
  spend_on_factors(found.quality);
  return found;
}

Vector Block::solve(std::span<const double> residuals) {
  Vector step(size(), not_a_number);
  spend_on_factors(linear.solve(0, residuals, step));
  for (double& entry : step) entry = -entry;
  return step;
}

Vector Block::solve_again(std::span<const double> residuals) {
  spend(solve_cost);
  Vector step(size());
  linear.solve_again(0, residuals, step);
  for (double& entry : step) entry = -entry;
  return step;
}

Vector Block::moved(Vector x, const Vector& step, double length) const {
  for (Index j = 0; j < free_size_; ++j)
    x[j] = bounded_step(x[j], length * step[j], box.lower[j], box.upper[j]);
  return x;
}

bool Block::differ(const Vector& a, const Vector& b) const {
  for (Index j = 0; j < free_size_; ++j) {
    if (std::fabs(a[j] - b[j]) > 1e-3 * variable_scale(a[j], box.nominal[j])) return true;
  }
  return false;
}

double Block::step_norm(const Vector& step) const {
  double sum = 0;
  for (Index j = 0; j < free_size_; ++j) sum += std::pow(step[j] / linear.scales.variable[j], 2);
  return sum / free_size_;
}

void Block::change_in_workspace(Vector& x, FunctionRef<void()> change) {
  const Vector saved = work_.point_of(batch);
  work_.store(batch, x);
  change();
  x = work_.point_of(batch);
  work_.store(batch, saved);
}

Verdict Block::judge(Vector& x, const Proposal& proposal) {
  if (proposal.is_near && !proposal.is_confirmed()) spend(closer_look_cost);
  Verdict verdict;
  change_in_workspace(x, [&] {
    verdict = judge_.decide(batch.rows, std::span(batch.variables).first(size()), proposal);
  });
  spend(precise_step_cost * verdict.precise_steps);
  return verdict;
}

}  // namespace qrcuda::rescue
