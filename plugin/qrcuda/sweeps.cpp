#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "plugin/qrcuda/engine.hpp"
#include "solver/parametric/sweeper.hpp"
#include "solver/parametric/tracing.hpp"

struct qrcuda_sweep {  // NOLINT(readability-identifier-naming)
  std::unique_ptr<qrcuda::parametric::Sweeper> sweeper;
  size_t inputs, outputs, sensitivities;  // For each scenario.
  double startup_seconds;
  // For each chunk in turn.
  std::vector<qrcuda::Status> statuses;
  std::vector<qrcuda::Route> routes;
  // What the last call returned.
  std::vector<double> start;
  std::vector<const char*> notes;
  qrcuda::scenarios::Work work;
  std::vector<qrcuda_phase> phases;
  qrcuda_sweep_state state;
};

namespace qrcuda::plugin {
namespace {

parametric::Request read_request(const qrcuda_sweep_request& theirs, const qrcuda_solver& solver) {
  Request base(theirs.base, solver.system);
  parametric::Request request{std::move(base.state),
                              base.options,
                              base.monitor,
                              variables_of(theirs.inputs, theirs.input_count, solver.system),
                              variables_of(theirs.outputs, theirs.output_count, solver.system),
                              theirs.wants_sensitivities != 0,
                              std::max(theirs.local_rank, 0),
                              theirs.scenario_count};
  request.local_ranks =
      std::max(has_member(theirs, &qrcuda_sweep_request::local_ranks) ? theirs.local_ranks : 1,
               request.local_rank + 1);
  if (request.inputs.empty()) throw InputError("a sweep needs an input");
  require_inputs(request.inputs, request.state, solver.names);
  return request;
}

int32_t begin_sweep(qrcuda_solver* solver, const qrcuda_sweep_request* request,
                    qrcuda_sweep** sweep, qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || sweep == nullptr) refuse_argument("the solver or sweep", "is null");
    *sweep = nullptr;
    const Stopwatch clock;
    parametric::Request ours = read_request(sized(request, "the sweep's request"), *solver);
    const size_t inputs = ours.inputs.size();
    const size_t outputs = ours.outputs.size();
    const size_t sensitivities = ours.wants_sensitivities ? inputs * outputs : 0;
    auto sweeper = std::make_unique<parametric::Sweeper>(
        solver->system, solver->names, static_cast<SolverEngine&>(*solver->engine).solver,
        std::move(ours));
    *sweep = new qrcuda_sweep{std::move(sweeper), inputs, outputs, sensitivities, clock.seconds()};
  });
}

int32_t solve_scenarios(qrcuda_sweep* sweep, const qrcuda_scenarios* scenarios,
                        qrcuda_message* why) {
  return guarded(why, [&] {
    if (sweep == nullptr) refuse_argument("the sweep", "is null");
    const qrcuda_scenarios& theirs = sized(scenarios, "the scenarios");
    const std::span<int32_t> numbers = array_of(theirs.statuses, theirs.count, "`statuses`");
    const auto each = [&](auto* array, size_t size, std::string_view name) {
      return array_of(array, static_cast<std::int64_t>(size * numbers.size()), name);
    };
    std::vector<Status>& statuses = sweep->statuses;
    std::vector<Route>& routes = sweep->routes;
    statuses.resize(numbers.size());
    routes.resize(numbers.size());
    const parametric::Scenarios ours{
        each(theirs.inputs, sweep->inputs, "`inputs`"), statuses,
        each(theirs.outputs, sweep->outputs, "`outputs`"),
        each(theirs.sensitivities, sweep->sensitivities, "`sensitivities`"), routes};
    if (!std::ranges::all_of(ours.inputs, [](double value) { return std::isfinite(value); })) {
      throw InputError("a scenario has an input that is not finite");
    }
    sweep->sweeper->solve(ours);
    std::ranges::transform(statuses, numbers.begin(),
                           [](Status status) { return int32_t(status); });
    if (has_member(theirs, &qrcuda_scenarios::routes) && theirs.routes != nullptr)
      std::ranges::transform(routes, theirs.routes,
                             [](Route route) { return route_record(route); });
  });
}

const qrcuda_sweep_state* sweep_state(qrcuda_sweep* sweep) {
  const parametric::Sweeper& sweeper = *sweep->sweeper;
  sweep->notes.clear();
  sweep->phases.clear();
  guarded(nullptr, [&] {
    sweep->notes = pointers_to(sweeper.notes());
    sweep->start = sweeper.latest_start();
    sweep->work = sweeper.work();
    for (const auto& [name, seconds] : sweep->work.seconds)
      sweep->phases.push_back({name.c_str(), seconds});
  });
  sweep->state = {.size = sizeof(qrcuda_sweep_state),
                  .chunk = sweeper.chunk(),
                  .on_gpu = sweeper.is_on_gpu() ? 1 : 0,
                  .note_count = count_of(sweep->notes),
                  .notes = sweep->notes.data(),
                  .solved_alone = sweeper.solved_alone(),
                  .startup_seconds = sweep->startup_seconds,
                  .start_count = sweep->start.size(),
                  .start = sweep->start.data(),
                  .factorizations = sweep->work.factorizations,
                  .residual_passes = sweep->work.residual_passes,
                  .device_bytes = sweep->work.bytes,
                  .phase_count = count_of(sweep->phases),
                  .phases = sweep->phases.data(),
                  .lacks_base = sweeper.lacks_base() ? 1 : 0};
  return &sweep->state;
}

int32_t add_start(qrcuda_sweep* sweep, const double* start, size_t count, qrcuda_message* why) {
  return guarded(why, [&] {
    if (sweep == nullptr) refuse_argument("the sweep", "is null");
    sweep->sweeper->add_start(array_of(start, static_cast<std::int64_t>(count), "the start"));
  });
}

parametric::Range read_range(const qrcuda_follow_request& theirs) {
  constexpr int usual_points = 41, most_points = 1'000'000;
  const int points = theirs.least_points == 0 ? usual_points : theirs.least_points;
  if (points < 2 || points > most_points)
    throw InputError(fmt::format("the count of points must be from 2 to {}", most_points));
  if (!std::isfinite(theirs.to - theirs.from) || theirs.from == theirs.to)
    throw InputError("the ends of the range must be finite, and must differ");
  return {theirs.from, theirs.to, points};
}

int32_t follow(qrcuda_solver* solver, const qrcuda_follow_request* request,
               const qrcuda_curve** curve, qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || curve == nullptr) refuse_argument("the solver or curve", "is null");
    *curve = nullptr;
    const qrcuda_follow_request& theirs = sized(request, "the curve's request");
    const qrcuda_sweep_request alike{sizeof alike,        theirs.base,   1,
                                     theirs.output_count, &theirs.input, theirs.outputs};
    auto& engine = static_cast<SolverEngine&>(*solver->engine);
    engine.tracing = parametric::trace(solver->system, solver->names, engine.solver,
                                       read_request(alike, *solver), read_range(theirs));
    const Tracing& ours = engine.tracing;
    engine.statuses.clear();
    for (const Status status : ours.statuses) engine.statuses.push_back(int32_t(status));
    engine.curve = {sizeof engine.curve,    solver->report.emplace(ours.report).get(),
                    count_of(ours.inputs),  ours.inputs.data(),
                    engine.statuses.data(), ours.is_fold.data(),
                    ours.outputs.data()};
    *curve = &engine.curve;
  });
}

}  // namespace

std::vector<Index> variables_of(const int32_t* numbers, int32_t count, const System& system) {
  const auto all = array_of(numbers, count, "a list of variables");
  for (const Index v : all) {
    if (v < 0 || v >= system.variable_count)
      throw InputError(fmt::format("there is no variable {}", v));
  }
  return {all.begin(), all.end()};
}

void require_inputs(std::span<const Index> inputs, const State& state, const Names& names) {
  Flags is_given(state.fixed.size(), 0);
  for (const Index v : inputs) {
    if (state.fixed[v] != 0 && std::exchange(is_given[v], 1) == 0) continue;
    throw InputError(fmt::format("{} cannot be varied: it is {}", names.variable(v),
                                 state.fixed[v] != 0 ? "given twice" : "not fixed"));
  }
}

void add_sweeps(qrcuda_plugin& table) {
  table.follow = follow;
  table.begin_sweep = begin_sweep;
  table.solve_scenarios = solve_scenarios;
  table.sweep_state = sweep_state;
  table.add_start = add_start;
  table.end_sweep = [](qrcuda_sweep* sweep) { delete sweep; };
}

}  // namespace qrcuda::plugin
