#include "solver/newton/workspace.hpp"

#include <algorithm>

#include "core/system/conditions.hpp"
#include "core/system/point.hpp"

namespace qrcuda {
namespace {

std::vector<double> gather(const std::vector<double>& from, std::span<const Index> places) {
  std::vector<double> result(places.size());
  std::ranges::transform(places, result.begin(), [&](Index place) { return from[place]; });
  return result;
}

std::vector<double> extended(std::vector<double> values, Index size, double filler) {
  values.resize(size, filler);
  return values;
}

// A switch flips only once a step has gone beyond it, which a bound at the same place would
// prevent. Where the condition itself keeps every root within that bound, the search does without
// it.
void drop_implied_bounds(const Form& form, Index instance, Box& box) {
  constexpr double least_excess = 1e-200;
  std::vector<Interval> ranges(form.variable_slots);
  for (Index slot = 0; slot < form.variable_slots; ++slot) {
    const auto is_implied = [&](Interval beyond) {
      ranges[slot] = beyond;
      return is_ruled_out(form, instance, ranges);
    };
    const Index v = form.variables_of(instance)[slot];
    double &lower = box.lower[v], &upper = box.upper[v];
    if (std::isfinite(lower) &&
        is_implied({.high = std::nextafter(lower, -infinity) - least_excess}))
      lower = -infinity;
    if (std::isfinite(upper) && is_implied({.low = std::nextafter(upper, infinity) + least_excess}))
      upper = infinity;
    ranges[slot] = {};
  }
}

void drop_implied_bounds(const System& system, const State& state, Box& box) {
  for (const Form& form : system.forms) {
    if (!has_switch(form)) continue;
    for (Index instance = 0; instance < form.instance_count(); ++instance) {
      const Index row = form.rows[instance];
      if (!system.is_definition(row) && state.included[row] != 0 &&
          !std::ranges::binary_search(system.inequalities, row, {}, &Inequality::equation))
        drop_implied_bounds(form, instance, box);
    }
  }
}

}  // namespace

Workspace::Workspace(const System& of, const State& state, const Incidence& incidence,
                     const Options& settings, const Monitor& monitor)
    : system(of),
      options(settings),
      threads(settings.thread_count()),
      values(extended(state.value, of.column_count(), 0)),
      box{extended(state.lower, of.column_count(), -infinity),
          extended(state.upper, of.column_count(), infinity),
          extended(state.nominal, of.column_count(), 1),
          extended(state.equation_nominal, of.row_count(), 1)},
      signs(of.column_count(), 0),
      monitor_(monitor),
      progress_{.equations = incidence.row_count()} {
  for (const Index unknown : incidence.unknowns) {
    double& nominal = box.nominal[unknown];
    nominal = std::isnormal(nominal) ? std::fabs(nominal) : 1;
    if (!std::isfinite(values[unknown])) values[unknown] = nominal;
    values[unknown] = std::min(std::max(values[unknown], box.lower[unknown]), box.upper[unknown]);
  }
  drop_implied_bounds(system, state, box);
  if (system.intermediate_count() > 0) {
    const reference::SystemPoint point(system, values, threads);
    for (Index v = system.variable_count; v < system.column_count(); ++v) values[v] = point[v];
  }
  for (const Index unknown : incidence.unknowns) {
    if (std::isnan(values[unknown])) values[unknown] = 1;
  }
  start = values;
}

Box Workspace::box_of(const Batch& batch) const {
  const std::span<const Index> unknowns = std::span(batch.variables).first(batch.size());
  return {gather(box.lower, unknowns), gather(box.upper, unknowns), gather(box.nominal, unknowns),
          gather(box.row_nominal, batch.rows)};
}

std::vector<double> Workspace::point_of(const Batch& batch) const {
  return gather(values, batch.variables);
}

void Workspace::store(const Batch& batch, std::span<const double> point) {
  for (Index j = 0; j < batch.size(); ++j) values[batch.variables[j]] = point[j];
}

std::optional<Status> Workspace::stop_reason() const {
  if (monitor_.should_stop && monitor_.should_stop()) return Status::Interrupted;
  if (options.time_limit < infinity && clock_.seconds() > options.time_limit) {
    return Status::TimeLimit;
  }
  return std::nullopt;
}

void Workspace::report_solved(Index equations) {
  if (!monitor_.on_progress) return;
  const std::scoped_lock lock(progress_mutex_);
  progress_ = {equations, progress_.equations};
  report_progress();
}

void Workspace::report_iteration(int iteration, double residual, bool on_gpu) {
  if (!monitor_.on_progress) return;
  const std::scoped_lock lock(progress_mutex_);
  progress_ = {progress_.equations_solved, progress_.equations, iteration, residual, on_gpu};
  report_progress();
}

void Workspace::report_progress() {
  if (shows_values()) progress_.values = values.data();
  monitor_.on_progress(progress_);
}

}  // namespace qrcuda
