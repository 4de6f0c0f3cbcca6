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

void Launcher::start_from(const Flock& flock) {
  const Anchor& from = *flock.from;
  const bool has_tangents = !from.tangents.empty() && !flock.finds_tangents;
  starts_.push_back({from.point.data(), has_tangents ? from.tangents.data() : nullptr, flock.bend,
                     flock.factors, from.sign * plan_.elimination.order_sign});
}

// From the last start.
template <class InputsOf>
void Launcher::add(std::span<const int> rows, const InputsOf& inputs_of) {
  using namespace scenarios;
  const int width = engine_.width, inputs = batch_.input_count;
  const auto start = double(starts_.size() - 1);
  double* tile = engine_.scalars(count() / width, 0);
  int lane = count() % width;
  for (const int row : rows) {
    double* const own = tile + lane;
    const auto item = [&](int number) -> double& { return own[ptrdiff_t{number} * width]; };
    item(Start) = start;
    item(IsStop) = row == Step::no_row ? 1 : 0;
    item(Standing) = row == filler ? Refused : Open;
    const double* values = inputs_of(row);
    for (int k = 0; k < inputs; ++k) item(ScalarCount + k) = values[k];
    if (++lane < width) continue;
    lane = 0;
    tile += ptrdiff_t{engine_.scalar_count} * width;
  }
  rows_.insert(rows_.end(), rows.begin(), rows.end());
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
    if (last == nullptr || step.from != last->from || step.bend != last->bend)
      start_from({.from = step.from, .bend = step.bend});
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
      start_from(flock);
      add(flock.rows.subspan(next, taken), inputs_of);
      next += taken;
      flock_ends_.emplace_back(int(&flock - flocks.data()), count());
      // Only along a line are the next flock's rows near enough for these factors.
      if (flock.factors != nullptr && flock.bend == nullptr) fill_tile();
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
    for (; k < end; ++k) {
      if (has_results(k)) {
        scenarios.statuses[rows_[k]] = Status::Converged;
        scenarios.routes[rows_[k]] = route;
      } else if (rows_[k] != filler) {
        stragglers.push_back({rows_[k], flock});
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
