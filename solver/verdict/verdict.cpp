#include "solver/verdict/verdict.hpp"

#include <algorithm>

#include "core/system/traced.hpp"
#include "kernels/conditioning.hpp"
#include "kernels/probe_rules.hpp"
#include "kernels/refinement.hpp"

namespace qrcuda {
namespace {

using Ending = Refinement::Ending;

class CloserLook {
 public:
  CloserLook(const Batch& batch, std::vector<double> start, Workspace& work, cpu::CpuBackend& cpu)
      : point(std::move(start)),
        batch_(batch),
        work_(work),
        cpu_(cpu),
        box_(work.box_of(batch)),
        free_size_(batch.free_size()),
        level_(rounding_level(work.options.tolerance)),
        should_stop_([this] { return is_brief_ || work_.stop_reason(); }),
        block_(batch, box_, cpu, work.threads),
        refined_(block_.linear, box_, work.options.tolerance, should_stop_) {}

  Verdict run() {
    if (confirm_traces(block_, point, level_, should_stop_)) return {.is_root = true};
    const bool holds = holds_when_refined();
    verdict_.precise_steps = refined_.steps();
    if (!refined_.is_defined()) return verdict_;
    spread_ = find_spread(block_.linear, box_);
    verdict_.is_singular = widest_spread() > (is_regular() ? 1e-3 : 1e-6);
    find_faults();
    const bool may_be_root = holds && verdict_.fading_rows.empty();
    verdict_.is_root = may_be_root && holds_along_family() && !should_stop_();
    if (!verdict_.is_root && (is_near_ || ending_ == Ending::Moving)) name_runaways(may_be_root);
    return verdict_;
  }

  // Far from a root all rows are open, and refining those of a large block would take seconds.
  Verdict explain() {
    is_brief_ = is_large(batch_) && !(block_.linear.move_to(point).errors.residual <= 1e-6);
    return run();
  }

  std::vector<double> point;

 private:
  // The constants are rounded, so a redundant row or a double root may be off by their last digits.
  bool holds_when_refined() {
    block_.set_floor(1e-100);
    ending_ = refined_.run(point);
    point.assign(refined_.point().begin(), refined_.point().end());
    is_near_ = refined_.is_defined() && refined_.is_within_rounding(10 * level_);
    if (!is_near_ || ending_ == Ending::Moving) return false;
    if (!refined_.may_reach_zero(4 * level_)) return false;
    // Those digits leave a double root only half of its own.
    return ending_ != Ending::Stalled ||
           (refined_.is_continuous(std::sqrt(level_)) && refined_.holds_within(2 * level_));
  }

  // A row that is far from holding has only terms that vanish, which says nothing about a family.
  bool comes_apart() {
    const bool holds = holds_when_refined();
    if (ending_ == Ending::Converged) return has_run_off();
    if (holds) return false;
    return refined_.is_defined() && refined_.is_within_rounding(1e-3);
  }

  // A member that does not hold may be refined all the way out along an asymptote.
  bool has_run_off() {
    spread_ = find_spread(block_.linear, box_);
    find_faults();
    return !verdict_.fading_rows.empty();
  }

  // A point that the last bits of the constants could move far counts only as one of a true family,
  // which holds all along, and not merely where its terms are large.
  bool holds_along_family() {
    if (widest_spread() <= (is_regular() ? 1e-7 : 1e-9)) return true;
    const double level = ending_ == Ending::Converged ? level_ / 20 : 10 * level_;
    return std::ranges::none_of(innermost_members(block_, point, spread_, level, should_stop_),
                                [&](const std::vector<double>& member) {
                                  return CloserLook(batch_, member, work_, cpu_).comes_apart();
                                });
  }

  bool is_regular() { return block_.linear.solver_of(0).determinant_sign() != 0; }

  double widest_spread() const {
    return qrcuda::widest_spread(std::span(spread_).first(free_size_), point, box_);
  }

  // Whether rounding alone could change its leading digits.
  bool is_loose(Index j) const {
    return !(std::fabs(spread_[j]) <= 1e-9 * std::fabs(point[j])) ||
           (ending_ == Ending::Moving && refined_.was_moving(j));
  }

  // No precision sees a function near its limit as quickly as exp(-x) does, so its form has to
  // tell. Where the rows do have a root there, it counts unless it hangs on their last bits.
  void find_faults() {
    const double least_share = ending_ == Ending::Converged ? level_ / 10 : 100 * level_;
    std::vector<reference::Traced> traced = reference::as_traced(point);
    for (Index j = 0; j < free_size_; ++j) traced[j].moves = is_loose(j);
    const std::vector<reference::Traced> rows = trace_rows(batch_, traced, block_.linear.threads);
    for (Index i = 0; i < free_size_; ++i) {
      if (rows[i].nears_zero_over_zero) verdict_.rows_near_zero_over_zero.push_back(batch_.rows[i]);
      // A term that fades with nothing to balance it seems to hold once it underflows.
      const bool is_unbalanced = rows[i].fades && std::fabs(rows[i].value) > rows[i].size / 2;
      if ((rows[i].fading_share <= least_share || is_unbalanced) && !refined_.is_exact(i))
        verdict_.fading_rows.push_back(batch_.rows[i]);
    }
  }

  void name_runaways(bool has_come_apart) {
    for (Index j = 0; j < free_size_; ++j) {
      const bool is_far = std::fabs(point[j]) > 1e3 * box_.nominal[j];
      if (is_loose(j) && (is_far || has_come_apart || ending_ == Ending::Moving))
        verdict_.runaways.push_back(batch_.variables[j]);
    }
  }

  const Batch& batch_;
  Workspace& work_;
  cpu::CpuBackend& cpu_;
  const Box box_;
  Index free_size_;
  double level_;
  std::function<bool()> should_stop_;
  OwnScales block_;
  Refinement refined_;
  Ending ending_ = Ending::Stalled;
  bool is_near_ = false, is_brief_ = false;
  std::vector<double> spread_;
  Verdict verdict_;
};

}  // namespace

Verdict Judge::decide(std::span<const Index> rows, std::span<const Index> unknowns,
                      const Proposal& proposal) {
  if (proposal.is_confirmed()) return {.is_root = true};
  if (!proposal.is_near || work_.stop_reason()) return {};
  const Batch batch = pack(rows, unknowns);
  CloserLook look(batch, work_.point_of(batch), work_, cpu_);
  Verdict verdict = look.run();
  if (verdict.is_root) work_.store(batch, look.point);
  return verdict;
}

Verdict Judge::find_faults(std::span<const Index> rows, std::span<const Index> unknowns) {
  if (work_.stop_reason()) return {};
  const Batch batch = pack(rows, unknowns);
  return CloserLook(batch, work_.point_of(batch), work_, cpu_).explain();
}

Batch Judge::pack(std::span<const Index> rows, std::span<const Index> unknowns) {
  const std::scoped_lock lock(mutex_);
  if (!packer_) packer_.emplace(work_.system);
  return packer_->pack(rows, unknowns);
}

}  // namespace qrcuda
