#include "solver/parametric/flocks.hpp"

#include <algorithm>

#include "solver/parametric/own_paths.hpp"

namespace qrcuda::parametric {
namespace {

// Below this, Newton's few turns beat the chord method's many, unless a Hermite predictor leaves it
// little to do.
constexpr int least_cost_to_share = 3;

std::vector<double> factors_at(const scenarios::Plan& plan, continuation::Line& line,
                               std::span<const double> point) {
  ++line.factorizations;
  line.linear.evaluator->set_point(point);
  return plan.factors_of(line.linear.evaluator->linearize({1}).jacobian);
}

// Takes a flock's first rows out of it, and solves them to see what they cost.
class Scouts {
 public:
  Scouts(Steps& steps, Flock& flock, int number, const Scenarios& scenarios,
         std::vector<Straggler>& stragglers) {
    constexpr size_t most = 8;
    Flock own = flock;
    own.rows = flock.rows.first(std::min(flock.rows.size(), most));
    flock.rows = flock.rows.subspan(own.rows.size());
    const scenarios::Work before = steps.pool.work();
    const std::vector<Straggler> lost = steps.pool.take({&own, 1}, scenarios);
    const scenarios::Work after = steps.pool.work();
    const auto rows = double(own.rows.size());
    const int cost = steps.pool.plan().rules.cost_of_factors;
    turns = double(after.residual_passes - before.residual_passes +
                   cost * (after.factorizations - before.factorizations)) /
            rows;
    lost_share = double(lost.size()) / rows;
    for (const Straggler straggler : lost) stragglers.push_back({straggler.row, number});
  }

  double turns;  // For each row, counting one with new factors as several.
  double lost_share;
};

class Sharing {
 public:
  Sharing(const Study& study, Steps& steps, std::vector<Flock>& flocks)
      : study_(study), steps_(steps), flocks_(flocks), factors_(flocks.size()) {}

  // The largest flock tries both ways. A flock's factors cost what two rows' own do.
  std::vector<Straggler> decide(const Scenarios& scenarios) {
    const int cost = steps_.pool.plan().rules.cost_of_factors;
    const auto size_of = [](const Flock& flock) { return flock.rows.size(); };
    const auto largest = std::ranges::max_element(flocks_, {}, size_of);
    std::vector<Straggler> stragglers;
    if (largest == flocks_.end() || !repays_factors(*largest)) return stragglers;
    if (largest->hermite == nullptr && cost < least_cost_to_share) return stragglers;
    const auto number = static_cast<int>(largest - flocks_.begin());
    const double for_factors = 2.0 * cost / double(largest->rows.size());
    const Scouts alone(steps_, *largest, number, scenarios, stragglers);
    largest->factors = factors_for(number, steps_.line());
    const Scouts sharing(steps_, *largest, number, scenarios, stragglers);
    largest->factors = nullptr;
    if (sharing.lost_share <= alone.lost_share && sharing.turns + for_factors < alone.turns)
      give_all_factors();
    return stragglers;
  }

 private:
  static bool repays_factors(const Flock& flock) { return flock.rows.size() >= 12; }

  const double* factors_for(size_t k, continuation::Line& line) {
    const Flock& flock = flocks_[k];
    if (factors_[k].empty())
      factors_[k] = factors_at(steps_.pool.plan(), line,
                               flock.middle.empty() ? flock.from->point : flock.middle);
    return factors_[k].data();
  }

  void give_all_factors() {
    const size_t threads = std::min<size_t>(study_.request.options.thread_count(), flocks_.size());
    std::deque<continuation::Line>& lines = steps_.lines(threads);
    parallel_for(threads, static_cast<int>(threads), [&](size_t thread) {
      for (size_t k = thread; k < flocks_.size(); k += threads) {
        if (repays_factors(flocks_[k])) flocks_[k].factors = factors_for(k, lines[thread]);
      }
    });
  }

  const Study& study_;
  Steps& steps_;
  std::vector<Flock>& flocks_;
  std::vector<std::vector<double>> factors_;
};

std::vector<Straggler> solve_in_tiles(const Study& study, Steps& steps, std::vector<Flock>& flocks,
                                      const Scenarios& scenarios) {
  Sharing sharing(study, steps, flocks);
  std::vector<Straggler> stragglers = sharing.decide(scenarios);
  std::ranges::copy(steps.pool.take(flocks, scenarios), std::back_inserter(stragglers));
  return stragglers;
}

}  // namespace

// The stragglers get a step of their own, with their own factors and if need be other pivots.
std::vector<Straggler> solve_flocks(const Study& study, Steps& steps, std::vector<Flock> flocks,
                                    const Scenarios& scenarios) {
  std::vector<Straggler> stragglers;
  if (steps.has_tiles()) stragglers = solve_in_tiles(study, steps, flocks, scenarios);
  for (int k = 0; !steps.has_tiles() && k < std::ssize(flocks); ++k) {
    for (const int row : flocks[k].rows) stragglers.push_back({row, k});
  }
  std::vector<Step> own;
  for (const auto [row, k] : stragglers)
    own.push_back({flocks[k].from, scenarios.part(row, 1).inputs.data(), row, flocks[k].hermite});
  steps.take(own, scenarios, Anchors::None);
  std::vector<Straggler> left;
  for (size_t k = 0; k < own.size(); ++k)
    own[k].ending == Ending::Solved ? accept(own[k], scenarios) : left.push_back(stragglers[k]);
  return left;
}

std::vector<int> solve_from_base(Steps& steps, const Anchor& base, std::span<const int> rows,
                                 const Scenarios& scenarios) {
  // A row in a cell takes one turn with its own factors and three without, and its share of
  // corners.
  const int cost = steps.pool.plan().rules.cost_of_factors, turns_in_cell = 2 * cost + 3;
  // With many inputs, rows are no nearer to each other than they are to the base case.
  const bool has_neighbours = steps.pool.plan().batch.input_count <= few_inputs;
  if (has_neighbours && cost < least_cost_to_share) return {rows.begin(), rows.end()};
  const std::vector<double> factors = factors_at(steps.pool.plan(), steps.line(), base.point);
  Flock flock{&base, rows, nullptr, factors.data(), true};
  std::vector<Straggler> stragglers;
  const Scouts scouts(steps, flock, 0, scenarios, stragglers);
  const bool declines =
      scouts.lost_share == 1 ||
      (has_neighbours && (scouts.lost_share > 0.5 || scouts.turns > turns_in_cell));
  if (!declines)
    std::ranges::copy(steps.pool.take({&flock, 1}, scenarios), std::back_inserter(stragglers));
  std::vector<int> left;
  for (const Straggler straggler : stragglers) left.push_back(straggler.row);
  if (declines) left.insert(left.end(), flock.rows.begin(), flock.rows.end());
  std::ranges::sort(left);
  return left;
}

}  // namespace qrcuda::parametric
