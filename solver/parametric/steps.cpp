#include "solver/parametric/steps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/linear/traces.hpp"
#include "kernels/scenarios/switch_pivots.hpp"

namespace qrcuda::parametric {

namespace {

// So that a trace's pivot comes from its own balance, which keeps its digits.
void weigh_for_traces(Linearization& linear, const linear::Traces& traces) {
  const Batch& batch = linear.batch;
  std::vector<double> weights = traces.pivot_weights();
  for (Index row = 0, size = batch.free_size(); row < size; ++row) {
    double norm = 0;
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      const Index j = batch.columns[k];
      if (j < batch.size())
        norm += std::fabs(linear.at.jacobian[k]) * linear.scales.variable[j] * weights[j];
    }
    if (norm > 0) linear.scales.weight[row] = 1 / norm;
  }
}

}  // namespace

Steps::Steps(Study& study, Solver& solver, std::vector<std::string>& notes)
    : study_(study),
      batch_(study.downstream.batch),
      solver_(solver),
      notes_(notes),
      cpu_(solver.cpu()),
      pool(study, cpu_, notes) {}

void Steps::set_own_start(std::span<const double> values) {
  own_start_ = continuation::gather_point(batch_, values);
}

std::deque<continuation::Line>& Steps::lines(size_t count) {
  cpu_.set_threads(1);  // Until the next single solve.
  while (lines_.size() < count)
    lines_.emplace_back(batch_, study_.box, cpu_, own_start_,
                        [this] { return study_.should_stop(); });
  return lines_;
}

std::shared_ptr<Anchor> Steps::make_anchor(std::span<const double> values, bool with_tangents) {
  Linearization& linear = line().linear;
  auto anchor = std::make_shared<Anchor>(Anchor{continuation::point_of(batch_, values)});
  ++work_alone_.factorizations;
  if (!linear.move_to(anchor->point).defined) return nullptr;
  if (with_tangents) {
    anchor->tangents = linear.tangents();
  } else if (linear.solve(0, linear.at.residual, linear.direction) != linear::Quality::Exact) {
    return nullptr;
  }
  anchor->sign = linear.solver_of(0).determinant_sign();
  const bool is_regular =
      anchor->sign != 0 &&
      std::ranges::all_of(anchor->tangents, [](double slope) { return std::isfinite(slope); });
  return is_regular ? anchor : nullptr;
}

void Steps::add_tangents(Anchor& anchor) {
  Linearization& linear = line().linear;
  ++work_alone_.factorizations;
  linear.move_to(anchor.point);
  anchor.tangents = linear.tangents();
}

void Steps::choose_pivots(const Anchor& anchor) {
  Linearization& linear = line().linear;
  if (!may_use_tiles_ || !linear.move_to(anchor.point).defined) return;
  const linear::Traces traces{std::span(anchor.point).first(batch_.size()), study_.box.nominal};
  if (traces.are_present()) weigh_for_traces(linear, traces);
  auto [matrix, slots] = linear.equilibrated();
  for (int& slot : slots) slot += pool.plan().at.jacobian;
  const scenarios::GivenPivots given = scenarios::pivots_for_conditions(batch_, matrix);
  try {
    using enum scenarios::Ordering;
    if (auto elimination = scenarios::plan_elimination(
            matrix, slots, pool.plan().at, pool.is_on_gpu() ? LeastDepth : LeastWork, given))
      pool.use(std::move(*elimination));
  } catch (const std::length_error& error) {
    leave_tiles(fmt::format("Each scenario is solved alone, as {}.", error.what()));
  }
}

void Steps::leave_tiles(std::string note) {
  notes_.push_back(std::move(note));
  may_use_tiles_ = false;
}

void Steps::take(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted) {
  if (has_tiles()) return take_in_tiles(steps, scenarios, wanted);
  for (Step& step : steps) take_alone(step, scenarios, wanted);
}

// Where many find the pivots poor, new ones are chosen among them.
void Steps::take_in_tiles(std::span<Step> steps, const Scenarios& scenarios, Anchors wanted) {
  constexpr int most_useless_choices = 3;
  pool.take(steps, scenarios, wanted);
  while (useless_choices_ < most_useless_choices) {
    std::vector<Step> poor;
    std::ranges::copy_if(steps, std::back_inserter(poor),
                         [](const Step& step) { return step.ending == Ending::PoorPivots; });
    if (poor.size() <= steps.size() / 8) return;
    choose_pivots(*poor[poor.size() / 2].from);
    pool.take(poor, scenarios, wanted);
    const bool has_helped = std::ranges::count(poor, Ending::Solved, &Step::ending) > 0;
    useless_choices_ = has_helped ? 0 : useless_choices_ + 1;
    auto next = poor.begin();
    for (Step& step : steps) {
      if (step.ending == Ending::PoorPivots) step = std::move(*next++);
    }
    if (!has_helped) return;
  }
}

void Steps::take_alone(Step& step, const Scenarios& scenarios, Anchors wanted) {
  step.ending = Ending::Hard;
  step.prediction_error = infinity;
  const continuation::Path path =
      line().follow(step.from->point, {step.inputs, size_t(batch_.input_count)}, {});
  if (!path.has_arrived() || path.folds + path.branch_points > 0) return;
  const Anchor* const from = step.from;
  const Anchor arrival{line().point_at(path.y), {}, from->route, from->sign, from->margin};
  step.from = &arrival;
  confirm(step, scenarios, wanted);
  step.from = from;
}

Options Steps::whole_search() const {
  Options options = study_.request.options;
  options.roots = 1;
  options.explains = false;
  options.backend = BackendChoice::Cpu;  // One scenario does not repay a second set of kernels.
  return options;
}

// A few milliseconds. It is the same for every row, so that none depends on those before it.
Options Steps::short_search() const {
  Options options = whole_search();
  options.effort /= 100;
  return options;
}

// Newton's method runs outside the rescue's allowance, and would cost many times that.
Options Steps::last_resort() const {
  constexpr double least_iterations = 8, entries_for_effort = 2e7;
  Options options = short_search();
  const double afforded = options.effort * entries_for_effort / (batch_.entry_count() + 1);
  if (afforded < stall_iterations && options.effort > 0)
    options.max_iterations =
        std::min(options.max_iterations, int(std::max(afforded, least_iterations)));
  return options;
}

Report Steps::search(std::vector<double>& values, std::span<const double> inputs,
                     const Options& options) {
  const Request& request = study_.request;
  State state = request.state;
  state.value = std::move(values);
  for (size_t k = 0; k < inputs.size(); ++k) state.value[request.inputs[k]] = inputs[k];
  Report report = solver_.search(state, options, {request.monitor.should_stop}).report;
  if (report.status == Status::IterationLimit &&
      options.max_iterations < request.options.max_iterations)
    report.status = Status::Stalled;  // That limit is not the user's.
  work_alone_ += work_of(report);
  values = std::move(state.value);
  return report;
}

Report Steps::solve_again(const Scenarios& scenario) {
  const Request& request = study_.request;
  State state = request.state;
  for (size_t k = 0; k < request.inputs.size(); ++k)
    state.value[request.inputs[k]] = scenario.inputs[k];
  Report report = solver_.solve(state, whole_search(), {request.monitor.should_stop});
  work_alone_ += work_of(report);
  fill(scenario, state.value, report);
  return report;
}

void Steps::fill(const Scenarios& scenario, std::span<const double> values, const Report& report) {
  ++solved_alone;
  scenario.statuses[0] = report.status;
  scenario.routes[0] = report.route;
  if (report.status != Status::Converged) return;
  const bool wants_tangents = !scenario.sensitivities.empty() && batch_.size() > 0;
  if (const auto anchor = wants_tangents ? make_anchor(values) : nullptr)
    return study_.report(anchor->point, anchor->tangents, scenario);
  study_.report(continuation::point_of(batch_, values),
                std::vector(wants_tangents ? scenarios::tangents_size(batch_) : 0, not_a_number),
                scenario);
}

void Steps::confirm(Step& step, const Scenarios& scenarios, Anchors wanted) {
  const Scenarios scenario = scenarios.part(step.row, 1);
  const std::vector<double> arrival = study_.values_at(step.from->point);
  std::vector<double> values = arrival;
  const Report report = search(values, scenario.inputs, short_search());
  fill(scenario, values, report);
  step.ending = Ending::Hard;
  if (!continuation::has_stayed(report, arrival, values, study_.request.state)) return;
  step.ending = Ending::Solved;
  step.anchor = wanted == Anchors::None || report.route.is_singular ? nullptr : make_anchor(values);
  if (!step.anchor) return;
  step.anchor->route = step.from->route;
  step.anchor->margin = step.from->margin;
}

scenarios::Work Steps::work() const {
  scenarios::Work all = pool.work();
  for (const continuation::Line& own : lines_) all.factorizations += own.factorizations;
  return all += work_alone_;
}

std::string gist_of(const Report& report) {
  std::string text;
  for (const Finding& finding :
       std::span(report.diagnosis).first(std::min<size_t>(report.diagnosis.size(), 2)))
    text += (text.empty() ? "" : " ") + finding.message;
  return text;
}

}  // namespace qrcuda::parametric
