#include "solver/verdict.hpp"

#include <algorithm>

#include "kernels/refinement.hpp"
#include "solver/verification.hpp"

namespace qrcuda {
namespace {

using reference::Precise;

class CloserLook {
 public:
  CloserLook(const Batch& batch, Workspace& work, cpu::CpuBackend& cpu)
      : batch_(batch),
        work_(work),
        box_(work.box_of(batch)),
        free_size_(batch.free_size()),
        level_(rounding_level(work.options.tolerance)),
        refined_(batch, box_, cpu, work.threads, work.point_of(batch),
                 [&work] { return bool(work.stop_reason()); }) {}

  Verdict run() {
    const Refinement::Spread spread = refined_.find_spread(level_ / 100);
    const bool holds = rows_hold();
    has_runaway_ = refined_.is_running_off();
    if (!holds || !spread.is_confirmed) find_faults(spread.is_loose);
    verdict_.is_root = holds && verdict_.fading_rows.empty() && !has_runaway_;
    verdict_.is_singular = spread.is_singular;
    return verdict_;
  }

  std::span<const double> point() const { return refined_.point(); }

 private:
  double residual(Index row) const { return std::fabs(refined_.residuals()[row]); }

  // The data are rounded too, so a redundant row or a double root may be off by their last digits.
  // Next to a pole, a row's size grows faster than its residual; its terms do not.
  bool rows_hold() const {
    const double tolerance = work_.options.tolerance;
    for (Index row = 0; row < free_size_; ++row) {
      if (refined_.is_indeterminate(row)) return false;
      const double size = refined_.sizes()[row];
      const bool is_callback = refined_.has_callback(row);
      const double terms =
          std::max(is_callback ? size : refined_.terms(row), std::min(1.0, box_.row_nominal[row]));
      if (!(residual(row) <= (is_callback ? tolerance : 10 * level_) * size &&
            residual(row) <= check_slack * tolerance * terms))
        return false;
    }
    return true;
  }

  // The start, with nominals where it has zeros, or where they are larger.
  std::vector<Precise> rows_at_start(const Flags& is_loose, bool prefers_nominals) const {
    std::vector<double> point = work_.point_of(batch_);
    for (Index j = 0; j < free_size_; ++j) {
      point[j] = work_.origin(batch_.variables[j]);
      if (std::fabs(point[j]) <= (prefers_nominals ? box_.nominal[j] : 0))
        point[j] = box_.nominal[j];
    }
    return refined_.trace(point, is_loose);
  }

  // Where rounding alone could move some variables, the point may be a multiple root, a kink or one
  // of a family. It is none if a row is saturated in them, or holds only as its terms have grown.
  void find_faults(const Flags& is_loose) {
    const std::vector<Precise> now = refined_.trace(refined_.point(), is_loose);
    const std::vector<Precise> start = rows_at_start(is_loose, false);
    const std::vector<Precise> nominal = rows_at_start(is_loose, true);
    for (Index row = 0; row < free_size_; ++row) {
      const double size = refined_.sizes()[row];
      const auto given = static_cast<double>(std::fmax(start[row].size, nominal[row].size));
      const bool has_grown =
          given > 0 && !refined_.has_callback(row) &&
          (1e-13 * size > given || (residual(row) > work_.options.tolerance * given &&
                                    residual(row) <= work_.options.tolerance * size));
      if (has_grown || (now[row].is_swamped && !start[row].is_swamped)) has_runaway_ = true;
      if (now[row].nears_zero_over_zero)
        verdict_.rows_near_zero_over_zero.push_back(batch_.rows[row]);
      const bool is_fading = residual(row) > 10 * level_ * size &&
                             residual(row) < 1e-10 * start[row].size && !refined_.has_callback(row);
      if (now[row].is_saturated || is_fading || (size == 0 && now[row].value != 0)) {
        verdict_.fading_rows.push_back(batch_.rows[row]);
      }
    }
    for (Index j = 0; j < free_size_; ++j) {
      const double given = variable_scale(work_.origin(batch_.variables[j]), box_.nominal[j]);
      if (std::fabs(refined_.point()[j]) > 1e3 * given || (has_runaway_ && is_loose[j] != 0)) {
        if (has_runaway_ || !verdict_.fading_rows.empty())
          verdict_.runaways.push_back(batch_.variables[j]);
      }
    }
  }

  const Batch& batch_;
  Workspace& work_;
  const Box box_;
  Index free_size_;
  double level_;
  Refinement refined_;
  bool has_runaway_ = false;
  Verdict verdict_;
};

}  // namespace

Verdict Judge::decide(std::span<const Index> rows, std::span<const Index> unknowns,
                      const Proposal& proposal) {
  const auto is_soaring = [&](Index v) {
    return has_soared(work_.values[v], work_.origin(v), work_.box.nominal[v]) &&
           !work_.system.is_intermediate(v);
  };
  if (proposal.is_confirmed() && std::ranges::none_of(unknowns, is_soaring))
    return {.is_root = true};
  if (!(proposal.is_near || proposal.is_confirmed()) || work_.stop_reason()) return {};
  const Batch batch = pack(rows, unknowns);
  CloserLook look(batch, work_, cpu_);
  Verdict verdict = look.run();
  if (verdict.is_root) work_.store(batch, look.point());
  return verdict;
}

Verdict Judge::find_faults(std::span<const Index> rows, std::span<const Index> unknowns) {
  if (work_.stop_reason()) return {};
  const Batch batch = pack(rows, unknowns);
  return CloserLook(batch, work_, cpu_).run();
}

Batch Judge::pack(std::span<const Index> rows, std::span<const Index> unknowns) {
  const std::scoped_lock lock(mutex_);
  if (!packer_) packer_.emplace(work_.system);
  return packer_->pack(rows, unknowns);
}

}  // namespace qrcuda
