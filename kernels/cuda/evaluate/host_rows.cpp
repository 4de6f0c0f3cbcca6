#include "kernels/cuda/evaluate/host_rows.hpp"

namespace qrcuda::gpu {

HostRows::HostRows(const Batch& batch, const Box& box, const Kernels& kernels, cpu::CpuBackend& cpu)
    : batch_(batch), box_(box) {
  const auto is_ours = [&](const Group& group) { return !kernels.has(group.form); };
  kernels_ = cpu.make_kernels(batch, is_ours);
  Flags is_read(batch.point_size(), 0);
  for (const Group& group : batch.groups) {
    if (!is_ours(group)) continue;
    rows_.insert(rows_.end(), group.rows.begin(), group.rows.end());
    for (const Index variable : group.variables) is_read[variable] = 1;
  }
  if (rows_.empty()) return;
  for (Index unknown = 0; unknown < batch.size(); ++unknown) {
    if (is_read[unknown] != 0) unknowns_.push_back(unknown);
  }
  for (auto* by_row : {&residual_, &trial_residual_, &size_}) by_row->resize(batch.size());
  jacobian_.resize(batch.entry_count());
}

void HostRows::set_point(std::span<const double> point) {
  point_.assign(point.begin(), point.end());
  trial_ = point_;
}

void HostRows::linearize(const Flags& active) {
  kernels_->evaluate(point_, active, {residual_, size_, jacobian_});
}

void HostRows::copy_into(const RowOutputs& out) const {
  for (const Index row : rows_) {
    out.residual[row] = residual_[row];
    out.size[row] = size_[row];
    for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
      out.jacobian[k] = jacobian_[k];
    }
  }
}

void HostRows::evaluate_candidates(const Flags& active, Round round,
                                   std::span<const double> direction, std::span<double> residuals) {
  auto next = residuals.begin();
  for (int k = round.first; k < round.first + round.count; ++k) {
    for (const Index unknown : unknowns_) trial_[unknown] = stepped(unknown, k, direction);
    kernels_->evaluate(trial_, active, {trial_residual_});
    for (const Index row : rows_) *next++ = trial_residual_[row];
  }
}

void HostRows::accept(const Flags& active, std::span<const double> direction,
                      std::span<const StepChoice> choices) {
  for (const Index unknown : unknowns_) {
    const Index block = batch_.block_of[unknown];
    if (active[block] != 0 && choices[block].halvings >= 0) {
      point_[unknown] = stepped(unknown, choices[block].halvings, direction);
    }
  }
}

double HostRows::stepped(Index unknown, int halvings, std::span<const double> direction) const {
  return bounded_step(point_[unknown], step_length(halvings) * direction[unknown],
                      box_.lower[unknown], box_.upper[unknown]);
}

}  // namespace qrcuda::gpu
