#include "solver/parametric/own_paths.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace qrcuda::parametric {
namespace {

constexpr size_t most_remembered = 8;

template <class T>
void add_latest(std::deque<T>& latest, T item) {
  if (latest.size() == most_remembered) latest.pop_front();
  latest.push_back(std::move(item));
}

}  // namespace

// Steps along a row's line with its inputs held. Each is one that the follower would take too.
struct OwnPaths::March {
  void aim(const Batch& batch, const Box& box) {
    std::vector<double> rest(goal.size());
    std::ranges::transform(goal, here->inputs(batch), rest.begin(), std::minus<>());
    share = std::min(share, continuation::longest_step / reach_of(*here, rest, batch, box));
    stop.assign(goal.begin(), goal.end());
    for (size_t k = 0; k < stop.size() && !is_last(); ++k)
      stop[k] = std::lerp(here->inputs(batch)[k], goal[k], share);
  }
  bool is_last() const { return share > 0.9; }

  Journey* journey;
  std::span<const double> goal;
  AnchorPointer here;
  double share = 1;  // Of the rest of the way, for the next step.
  std::vector<double> stop;
  int refusals = 0, steps = 0;
};

void accept(const Step& step, const Scenarios& scenarios) {
  Route& route = scenarios.routes[step.row];
  route.folds = step.from->route.folds;
  route.is_trivial = route.is_trivial || step.from->route.is_trivial;
  scenarios.statuses[step.row] = Status::Converged;
}

OwnPaths::OwnPaths(const Study& study, Steps& steps, std::shared_ptr<Anchor> base)
    : study_(study), batch_(study.downstream.batch), steps_(steps), base_(std::move(base)) {}

void OwnPaths::add_base_tangents() {
  if (base_->tangents.empty()) steps_.add_tangents(*base_);
}

void OwnPaths::remember(AnchorPointer anchor) { add_latest(remembered_, std::move(anchor)); }

void OwnPaths::solve(std::span<Journey> journeys, const Scenarios& scenarios, Anchors wanted) {
  // So many points, with their tangents, are in hand at a time.
  constexpr size_t most_numbers = size_t{1} << 24;
  const size_t group = most_numbers / (batch_.point_size() + scenarios::tangents_size(batch_)) + 8;
  const bool may_march = steps_.has_tiles() && !base_->tangents.empty() &&
                         (wanted != Anchors::None || batch_.input_count <= few_inputs);
  for (size_t first = 0; first < journeys.size() && !study_.should_stop(); first += group) {
    std::vector<March> marches;
    std::vector<Journey*> left;
    for (Journey& journey : journeys.subspan(first, std::min(group, journeys.size() - first))) {
      const std::span<const double> goal = scenarios.part(journey.row, 1).inputs;
      std::optional<March> march =
          may_march && !known_reach(goal) ? begin_march(journey, goal) : std::nullopt;
      march ? marches.push_back(std::move(*march)) : left.push_back(&journey);
    }
    march(std::move(marches), scenarios, wanted, left);
    // A few go ahead, as the dead ends that they find may spare the others.
    const size_t scouts = std::min(left.size(), most_remembered);
    walk(std::span(left).first(scouts), scenarios, wanted);
    walk(std::span(left).subspan(scouts), scenarios, wanted);
  }
}

// From the nearest anchor on the row's own path. One beyond the row is on it only if it met no
// fold.
std::optional<OwnPaths::March> OwnPaths::begin_march(Journey& journey,
                                                     std::span<const double> goal) const {
  if (journey.shortcut) return March{&journey, goal, journey.shortcut};
  std::pair<double, AnchorPointer> best{1, base_};
  const auto consider = [&](const AnchorPointer& anchor) {
    const double place = place_on_line(origin(), goal, anchor->inputs(batch_)).value_or(0);
    if (std::fabs(1 - place) < best.first && (place <= 1 || anchor->route.folds == 0))
      best = {std::fabs(1 - place), anchor};
  };
  std::ranges::for_each(journey.hints, consider);
  std::ranges::for_each(remembered_, consider);
  // Only the follower looks closely enough for a way out of a trivial root.
  if (best.second->route.is_trivial || (journey.expects_obstacle && best.second == base_))
    return std::nullopt;
  return March{&journey, goal, best.second};
}

void OwnPaths::march(std::vector<March> marches, const Scenarios& scenarios, Anchors wanted,
                     std::vector<Journey*>& left) {
  // Near a fold the steps shrink without end.
  constexpr int most_refusals = 4, most_steps = 24;
  while (!marches.empty() && !study_.should_stop()) {
    std::vector<Step> steps;
    for (March& own : marches) {
      own.aim(batch_, study_.box);
      steps.push_back(
          {own.here.get(), own.stop.data(), own.is_last() ? own.journey->row : Step::no_row});
    }
    steps_.take(steps, scenarios, wanted == Anchors::None ? Anchors::Rough : wanted);
    std::vector<March> going;
    for (size_t k = 0; k < steps.size(); ++k) {
      March& own = marches[k];
      const double strain =
          steps[k].ending == Ending::Solved && steps[k].anchor
              ? chord_between(*own.here, *steps[k].anchor, batch_, study_.box).strain
              : infinity;
      if (strain <= 1 && own.is_last()) {
        accept(steps[k], scenarios);
        if (wanted != Anchors::None) own.journey->anchor = steps[k].anchor;
        continue;
      }
      const double factor = std::clamp(0.75 / strain, 0.3, 3.0);
      own.share =
          std::min(strain <= 1 ? factor * own.share / (1 - own.share) : factor * own.share, 1.0);
      strain <= 1 ? void(own.here = steps[k].anchor) : void(++own.refusals);
      const bool goes_on =
          own.refusals <= most_refusals && ++own.steps < most_steps && own.share > 0;
      goes_on ? going.push_back(std::move(own)) : left.push_back(own.journey);
    }
    marches = std::move(going);
  }
}

// If these inputs lie beyond a dead end that has been found on their line.
std::optional<double> OwnPaths::known_reach(std::span<const double> inputs) const {
  constexpr double uncertainty = 0.01;  // Of a fold that has not been located.
  for (const DeadEnd& end : dead_ends_) {
    const double place = place_on_line(origin(), end.inputs, inputs).value_or(0);
    if (place > end.reach * (1 + uncertainty) + 1e-4) return end.reach / place;
  }
  return std::nullopt;
}

continuation::Path OwnPaths::follow(continuation::Line& line,
                                    std::span<const double> inputs) const {
  return line.follow(base_->point, inputs, {.starts_trivial = base_->route.is_trivial});
}

continuation::Path OwnPaths::follow(continuation::Line& line, Journey& journey,
                                    std::span<const double> inputs) {
  const auto is_plain = [](const continuation::Path& path) {
    return path.folds + path.branch_points == 0;
  };
  bool was_plain = true;
  if (journey.shortcut) {
    continuation::Path path = line.follow(journey.shortcut->point, inputs, {.lowest = 0});
    if ((was_plain = is_plain(path)) && path.has_arrived()) return path;
    journey.shortcut = nullptr;
  }
  continuation::Path path = follow(line, inputs);
  if (path.has_arrived() && !(was_plain && is_plain(path))) has_changed_branch_ = true;
  return path;
}

void OwnPaths::walk(std::span<Journey* const> journeys, const Scenarios& scenarios,
                    Anchors wanted) {
  const auto inputs_of = [&](size_t k) { return scenarios.part(journeys[k]->row, 1).inputs; };
  std::vector<Anchor> arrivals(journeys.size());
  Flags is_seeded(journeys.size(), 0);
  // Each thread has the same rows in every run, as a line's last digits depend on its past.
  const size_t threads = std::min<size_t>(study_.request.options.thread_count(), journeys.size());
  std::deque<continuation::Line>& lines = steps_.lines(threads);
  parallel_for(threads, static_cast<int>(threads), [&](size_t thread) {
    continuation::Line& line = lines[thread];
    for (size_t k = thread; k < journeys.size(); k += threads) {
      if (const std::optional<double> reach = known_reach(inputs_of(k))) {
        journeys[k]->reach = *reach;
        continue;
      }
      const continuation::Path path = follow(line, *journeys[k], inputs_of(k));
      is_seeded[k] = path.is_seeded ? 1 : 0;
      if (path.has_arrived()) {
        arrivals[k] = {line.point_at(path.y),
                       {},
                       {path.folds, path.is_trivial},
                       path.sign,
                       1 - path.farthest.t};
      } else {
        journeys[k]->reach = path.farthest.t;
      }
    }
  });
  if (study_.should_stop()) return;
  std::vector<Step> steps, alone;
  for (size_t k = 0; k < journeys.size(); ++k) {
    const std::span<const double> inputs = inputs_of(k);
    if (arrivals[k].point.empty()) {
      if (!known_reach(inputs))
        add_latest(dead_ends_, {{inputs.begin(), inputs.end()}, journeys[k]->reach});
      search(scenarios.part(journeys[k]->row, 1));
    } else {
      (steps_.has_tiles() && is_seeded[k] == 0 ? steps : alone)
          .push_back({&arrivals[k], inputs.data(), journeys[k]->row});
    }
  }
  steps_.take(steps, scenarios, wanted);
  steps.insert(steps.end(), alone.begin(), alone.end());
  for (Step& step : steps) {
    if (step.ending != Ending::Solved) steps_.confirm(step, scenarios, wanted);
    if (step.ending != Ending::Solved) continue;
    accept(step, scenarios);
    journeys[step.from - arrivals.data()]->anchor = step.anchor;
  }
}

void OwnPaths::search(const Scenarios& scenario) {
  std::vector<double> values = study_.request.state.value;
  const Report report = steps_.search(values, scenario.inputs, steps_.last_resort());
  steps_.fill(scenario, values, report);
}

std::string OwnPaths::explain(std::span<const double> inputs, const diagnosis::Wording& wording) {
  continuation::Line& line = steps_.line();
  const continuation::Path path = follow(line, inputs);
  std::vector<double> values =
      path.has_arrived() ? study_.values_at(line.point_at(path.y)) : study_.request.state.value;
  Options options = path.has_arrived() ? steps_.short_search() : steps_.last_resort();
  options.explains = true;
  std::string text = gist_of(steps_.search(values, inputs, options));
  if (path.has_arrived()) return text;
  return fmt::format("{} From the base case, the model is solvable up to {}.", text,
                     describe(path.farthest, batch_, origin(), inputs, wording));
}

}  // namespace qrcuda::parametric
