#include "hosts/session/regions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "core/support/text.hpp"
#include "hosts/session/model.hpp"
#include "solver/diagnosis/wording.hpp"

namespace qrcuda {
namespace {

const plugin::Settings without_rescue{{"effort", "0"}};
const plugin::Settings few_steps{{"effort", "0"}, {"max_iterations", "2"}};

struct Trial {
  Flags region;
  std::vector<double> values;
};

class RegionSearch {
 public:
  RegionSearch(Model& model, Regions& regions, SolveRegion solve)
      : model_(model), regions_(regions), solve_(solve), given_(here()) {}

  Report run() && {
    constexpr int most_failures = 8;
    const size_t most_trials = 50 + 4 * given_.region.size();
    std::optional<std::pair<Report, Trial>> kept;
    int failures = 0;
    open_ = {given_};
    if (solve_(without_rescue).status != Status::Converged) {
      if (std::optional<Trial> reached = walk()) open_.push_front(std::move(*reached));
    }
    while (!open_.empty() && tried_.size() < most_trials && failures < most_failures) {
      const Trial trial = std::move(open_.front());
      open_.pop_front();
      if (std::ranges::count(tried_, trial.region) > 0) continue;
      tried_.push_back(trial.region);
      move_to(trial);
      Report report = solve_({});
      if (report.status == Status::TimeLimit || report.status == Status::Interrupted) return report;
      const bool is_solved = report.status == Status::Converged;
      if (is_solved && regions_.denied().empty())
        return with_count(within_region(std::move(report)));
      if (!is_solved && report.status >= Status::Stalled) ++failures;
      if (!kept || (is_solved && kept->first.status != Status::Converged))
        kept = {std::move(report), here()};
      add_trials(is_solved);
    }
    move_to(kept->second);
    return with_count(refusal(std::move(kept->first)));
  }

 private:
  Trial here() { return {regions_.region(), model_.state().value}; }

  void move_to(const Trial& trial) {
    regions_.set_region(trial.region);
    model_.state().value = trial.values;
    model_.commit();
  }

  // The equations of a wrong region may have no root at all. This is Newton's method on the
  // piecewise model: a few steps, then on with the equations of the region that they lead into.
  std::optional<Trial> walk() {
    constexpr int most_legs = 40;
    move_to(given_);
    for (int leg = 0; leg < most_legs; ++leg) {
      const Status status = solve_(few_steps).status;
      if (status == Status::TimeLimit || status == Status::Interrupted) break;
      if (status == Status::Converged && regions_.denied().empty()) return here();
      regions_.settle();
    }
    return std::nullopt;
  }

  // First the region that the point lies in; should that lead round in a circle, one change at a
  // time. After a failure, the region of the given start goes before those.
  void add_trials(bool is_solved) {
    const Trial reached = here();
    regions_.settle();
    const Flags wanted = regions_.region();
    const std::vector<double>& start = is_solved ? reached.values : given_.values;
    for (size_t k = 0; k < wanted.size(); ++k) {
      if (wanted[k] == reached.region[k]) continue;
      open_.push_back({reached.region, start});
      open_.back().region[k] = wanted[k];
    }
    open_.push_front({wanted, start});
    if (is_solved) return;
    // Bounds may have kept the point from crossing into the region next door.
    for (size_t k = 0; k < wanted.size(); ++k) {
      if (regions_.is_fixed(k)) continue;
      open_.push_back({reached.region, start});
      open_.back().region[k] ^= 1;
    }
    move_to(given_);
    regions_.settle();
    open_.push_front(here());
  }

  // The solver has listed the roots of this region's equations, wherever they lie.
  Report within_region(Report report) {
    if (report.roots.size() < 2) return report;
    const Trial solution = here();
    const size_t outside = std::erase_if(report.roots, [&](const std::vector<double>& root) {
      move_to({solution.region, root});
      return !regions_.denied().empty();
    });
    move_to(solution);
    if (outside > 0) {
      report.notes.push_back(
          fmt::format("The list leaves out {} at which the model's conditions do not hold.",
                      counted(outside, "root")));
    }
    return report;
  }

  Report refusal(Report report) {
    if (report.status != Status::Converged) return report;
    std::vector<std::string> denied = regions_.denied();
    const size_t count = denied.size();
    denied.resize(std::min<size_t>(count, 4));
    report.status = Status::Infeasible;
    report.roots.clear();
    report.diagnosis = {
        {"denied_condition", fmt::format("The equations are solved, but the solution denies the "
                                         "conditions under which they apply: {}.",
                                         diagnosis::listed(denied, count))}};
    return report;
  }

  Report with_count(Report report) const {
    if (tried_.size() > 1)
      report.notes.push_back(fmt::format("The equations of {} regions were tried.", tried_.size()));
    return report;
  }

  Model& model_;
  Regions& regions_;
  SolveRegion solve_;
  const Trial given_;
  std::deque<Trial> open_;
  std::vector<Flags> tried_;
};

}  // namespace

Report solve_regions(Model& model, Regions& regions, SolveRegion solve) {
  return RegionSearch(model, regions, solve).run();
}

}  // namespace qrcuda
