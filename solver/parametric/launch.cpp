#include "solver/parametric/launch.hpp"

#include <algorithm>

namespace qrcuda::parametric {
namespace {

constexpr int filler = -2;  // As a lane's row.

}  // namespace

Launcher::Launcher(const Study& study, const scenarios::Plan& plan, scenarios::Engine& engine)
    : study_(study), plan_(plan), batch_(plan.batch), engine_(engine) {
  std::vector<Index> wanted = study.request.outputs;
  for (size_t k = 0; k < wanted.size(); ++k) {
    if (study.downstream.place[wanted[k]] < 0) unmoved_outputs_.push_back(k);
  }
  std::ranges::copy(study.downstream.behind_checked.variables, std::back_inserter(wanted));
  result_slots_ = slots_of(plan.at.point, wanted, batch_.point_size());
}

void Launcher::clear() {
  starts_.clear();
  flock_ends_.clear();
  rows_.clear();
}

void Launcher::start_from(const Flock& flock, bool is_anchor) {
  const Anchor& from = *flock.from;
  const bool has_tangents = !from.tangents.empty() && !flock.finds_tangents;
  starts_.push_back({from.point.data(), has_tangents ? from.tangents.data() : nullptr,
                     flock.hermite, flock.factors, from.sign * plan_.elimination.order_sign,
                     is_anchor});
}

// From the last start. The rows are all stops, all fillers, or neither.
template <class InputsOf>
void Launcher::add(std::span<const int> rows, const InputsOf& inputs_of) {
  using namespace scenarios;
  const ptrdiff_t width = engine_.width;
  while (!rows.empty()) {
    const auto own = rows.first(std::min<size_t>(rows.size(), width - count() % width));
    double* const first = &engine_.scalar(count(), 0);
    std::fill_n(first + Start * width, own.size(), double(starts_.size() - 1));
    std::fill_n(first + IsStop * width, own.size(), own[0] == Step::no_row ? 1 : 0);
    std::fill_n(first + Standing * width, own.size(), own[0] == filler ? Refused : Open);
    for (int k = 0; k < batch_.input_count; ++k) {
      std::ranges::transform(own, first + (ScalarCount + k) * width,
                             [&](int row) { return inputs_of(row)[k]; });
    }
    rows_.insert(rows_.end(), own.begin(), own.end());
    rows = rows.subspan(own.size());
  }
}

// The fillers stay at the last start.
void Launcher::fill_tile() {
  const std::vector<int> rows((engine_.width - count() % engine_.width) % engine_.width, filler);
  if (!rows.empty()) add(rows, [&](int) { return starts_.back().point + batch_.size(); });
}

void Launcher::run(const Scenarios& scenarios) {
  const int lanes = count(), width = engine_.width;
  fill_tile();
  rows_.resize(lanes);
  engine_.begin(lanes, starts_);
  engine_.iterate([&] { return study_.should_stop(); });
  endings_.resize(lanes);
  for (int first = 0; first < lanes; first += width) {
    const double* state = engine_.scalars(first / width, scenarios::Standing);
    for (int k = 0; k < std::min(width, lanes - first); ++k)
      endings_[first + k] = state[k] == double{scenarios::Solved} ? Ending::Solved : Ending::Hard;
  }
  if (std::ranges::any_of(rows_, [](int row) { return row >= 0; })) read_results(scenarios);
}

void Launcher::take(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted) {
  clear();
  for (const Step& step : steps) {
    const Step* last = &step == steps.data() ? nullptr : &step - 1;
    if (last == nullptr || step.from != last->from || step.hermite != last->hermite)
      start_from({.from = step.from, .hermite = step.hermite}, true);
    add({&step.row, 1}, [&](int) { return step.inputs; });
  }
  run(scenarios);
  for (int k = 0; k < count(); ++k)
    steps[k].prediction_error = engine_.scalar(k, scenarios::PredictionError);
  tell_poor_pivots();
  if (wanted != Anchors::None) begin_anchors(steps);
  read_slopes(wanted != Anchors::None ? steps : std::span<Step>(), scenarios,
              wanted == Anchors::Exact);
  for (int k = 0; k < count(); ++k) steps[k].ending = endings_[k];
}

std::vector<Straggler> Launcher::take(std::span<const Flock> flocks, size_t first, size_t last,
                                      const Scenarios& scenarios) {
  std::vector<Straggler> stragglers;
  const auto inputs_of = [table = scenarios.inputs.data(), width = size_t(batch_.input_count)](
                             int row) { return table + row * width; };
  clear();
  size_t before = 0;
  for (const Flock& flock : flocks) {
    const size_t size = flock.rows.size(), end = std::clamp(last, before, before + size) - before;
    for (size_t next = std::clamp(first, before, before + size) - before; next < end;) {
      const size_t taken = std::min<size_t>(end - next, engine_.capacity - count());
      start_from(flock, false);
      add(flock.rows.subspan(next, taken), inputs_of);
      next += taken;
      flock_ends_.emplace_back(int(&flock - flocks.data()), count());
      // Only along a line are the next flock's rows near enough for these factors.
      if (flock.factors != nullptr && flock.hermite == nullptr) fill_tile();
      if (count() == engine_.capacity) run_flocks(flocks, scenarios, stragglers);
    }
    before += size;
  }
  if (count() > 0) run_flocks(flocks, scenarios, stragglers);
  return stragglers;
}

void Launcher::run_flocks(std::span<const Flock> flocks, const Scenarios& scenarios,
                          std::vector<Straggler>& stragglers) {
  if (study_.should_stop()) return clear();
  run(scenarios);
  read_slopes({}, scenarios, true);
  int k = 0;
  for (const auto& [flock, end] : flock_ends_) {
    const Route route{flocks[flock].from->route.folds, flocks[flock].from->route.is_trivial};
    // Copies, which no store can be feared to change.
    const auto [rows, endings] = std::pair(rows_.data(), endings_.data());
    const auto [statuses, routes] = std::pair(scenarios.statuses.data(), scenarios.routes.data());
    for (; k < end; ++k) {
      if (const int row = rows[k]; endings[k] == Ending::Solved) {
        statuses[row] = Status::Converged;
        routes[row] = route;
      } else if (row != filler) {
        stragglers.push_back({row, flock});
      }
    }
  }
  clear();
}

// A scenario that is refused stays where that happened.
void Launcher::tell_poor_pivots() {
  using namespace scenarios;
  if (std::ranges::count(endings_, Ending::Hard) == 0) return;
  engine_.choose([&](int k) { return endings_[k] == Ending::Hard; });
  engine_.evaluate(Jacobian);
  for (const Phase phase : {Factor, Weigh, Solve, CheckSolve}) engine_.run(phase);
  for (int k = 0; k < count(); ++k) {
    if (endings_[k] == Ending::Hard && std::isfinite(engine_.scalar(k, LargestRightSide)) &&
        !has_small_backward_error(k))
      endings_[k] = Ending::PoorPivots;
  }
}

// Whether the last solve with the replayed pivots can be trusted.
bool Launcher::has_small_backward_error(int k) {
  constexpr double largest_error = 1e-9;
  const double right_side = engine_.scalar(k, scenarios::LargestRightSide);
  const double solution = engine_.scalar(k, scenarios::WorstCorrection);
  return linear::least_pivot_ratio * solution <= right_side &&
         engine_.scalar(k, scenarios::LargestRemainder) <= largest_error * (right_side + solution);
}

}  // namespace qrcuda::parametric
