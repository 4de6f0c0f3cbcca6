#include "solver/sweep/linearized.hpp"

#include <algorithm>

namespace qrcuda::sweep {
namespace {

linear::Matrix square_part(const Batch& batch, std::vector<Index>& entries) {
  linear::Matrix square{batch.size(), {0}};
  for (Index row = 0; row < batch.size(); ++row) {
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      if (batch.columns[k] >= batch.size()) continue;
      entries.push_back(k);
      square.columns.push_back(batch.columns[k]);
    }
    square.row_start.push_back(static_cast<Index>(entries.size()));
  }
  square.values.resize(entries.size());
  return square;
}

}  // namespace

Linearized::Linearized(const Batch& batch, const Box& box, cpu::CpuBackend& cpu)
    : batch_(batch),
      box_(box),
      kernels_(cpu.make_kernels(batch)),
      residual_(batch.size()),
      size_(batch.size()),
      jacobian_(batch.entry_count()),
      scales_(batch),
      square_(square_part(batch, entries_)),
      solver_(square_.row_start, square_.columns, 0, linear::Method::Lu) {}

std::vector<double> Linearized::move_to(std::vector<double> point) {
  const size_t n = batch_.size();
  kernels_->evaluate(point, {1}, {residual_, size_, jacobian_});
  is_defined_ =
      n > 0 && scale_block(batch_, box_, {point, residual_, size_, jacobian_}, 0, scales_).defined;
  std::ranges::transform(entries_, square_.values.begin(),
                         [&](Index k) { return scales_.jacobian[k]; });
  point.resize(batch_.point_size() + n * batch_.input_count, not_a_number);
  std::vector<double> column(n);
  for (Index input = 0; input < batch_.input_count && is_defined_; ++input) {
    for (Index row = 0; row < batch_.size(); ++row) {
      column[row] = 0;
      for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
        if (batch_.columns[k] == batch_.size() + input) column[row] = -scales_.jacobian[k];
      }
    }
    const auto slopes = std::span(point).subspan(batch_.point_size() + n * input, n);
    if (input > 0) {
      solver_.solve_again(column, slopes);
    } else if (solver_.solve({square_.values, column, scales_.weight}, slopes) !=
               linear::Quality::Exact) {
      break;
    }
  }
  return point;
}

std::optional<scenarios::Elimination> Linearized::plan_elimination(
    const scenarios::Slots& at) const {
  if (!is_defined_) return std::nullopt;
  linear::Matrix scaled = square_;
  std::vector<double> largest(batch_.size(), 1e-300);
  for (Index row = 0; row < batch_.size(); ++row) {
    for (Index k = scaled.row_start[row]; k < scaled.row_start[row + 1]; ++k) {
      scaled.values[k] *= scales_.weight[row];
      largest[scaled.columns[k]] =
          std::max(largest[scaled.columns[k]], std::fabs(scaled.values[k]));
    }
  }
  std::vector<int> slots(entries_.size());
  for (size_t k = 0; k < slots.size(); ++k) {
    scaled.values[k] /= largest[scaled.columns[k]];
    slots[k] = at.jacobian + entries_[k];
  }
  return scenarios::plan_elimination(scaled, slots, at);
}

}  // namespace qrcuda::sweep
