#include "python/native/host.hpp"

#include <algorithm>

#include "python/native/worker.hpp"
#include "session/summary.hpp"
#include "support/stopwatch.hpp"

namespace qrcuda::python {
namespace {

// Puts a model back as it was when it ends.
class Undo {
 public:
  explicit Undo(Model& model) : model_(model), image_(model.image()) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo() { now(); }

  void now() { model_.restore(image_); }

 private:
  Model& model_;
  Model::Image image_;
};

}  // namespace

Session& Host::session() {
  if (is_busy_) throw std::runtime_error("this model is being solved; give each thread its own");
  return session_;
}

void Host::work(FunctionRef<void(const Monitor&)> action) {
  session();
  const std::unique_ptr<bool, void (*)(bool*)> idle(&is_busy_, [](bool* flag) { *flag = false; });
  is_busy_ = true;
  run_interruptibly(action);
}

Outcome Host::run_now(const Session::Request& request) {
  const Stopwatch clock;
  Report report = session_.run(request);
  for (std::string& warning : session_.model().warnings())
    report.notes.push_back(std::move(warning));
  const OuterSeconds seconds{.total = clock.seconds()};
  Outcome outcome{{}, to_json(report, {}, seconds), summary(report, seconds)};
  outcome.report = std::move(report);
  return outcome;
}

Outcome Host::run(const std::string& steps, plugin::Settings settings) {
  Outcome outcome;
  work([&](const Monitor& monitor) {
    outcome = run_now({.steps = steps, .controls = {std::move(settings), monitor}});
    if (outcome.report.status == Status::Interrupted) session_.restore_start();
  });
  return outcome;
}

Outcome Host::diagnose(plugin::Settings settings) {
  Outcome outcome;
  work([&](const Monitor& monitor) {
    const Undo undo(session_.model());
    outcome = run_now({.steps = "SOLVE", .controls = {std::move(settings), monitor, true}});
  });
  return outcome;
}

std::pair<Outcome, std::optional<SweepResults>> Host::sweep(plugin::SweepControls controls,
                                                            std::span<const double> inputs) {
  std::pair<Outcome, std::optional<SweepResults>> done;
  work([&](const Monitor& monitor) {
    Undo undo(session_.model());
    controls.base.monitor = monitor;
    done.first = run_now({.steps = "SOLVE", .controls = controls.base});
    if (const Status status = done.first.report.status; status != Status::Converged) {
      if (!depends_on_values(status)) return;
      undo.now();
    }
    done.second = sweep_now(std::move(controls), inputs);
  });
  return done;
}

SweepResults Host::sweep_now(plugin::SweepControls controls, std::span<const double> inputs) {
  const size_t width = controls.inputs.size(), results = controls.result_count();
  const auto count = static_cast<size_t>(controls.scenario_count);
  const auto should_stop = controls.base.monitor.should_stop;
  controls.base = session_.completed(controls.base);
  const std::unique_ptr<plugin::Sweep> solver = session_.begin_sweep(std::move(controls), false);
  std::vector<Status> statuses(count, Status::Interrupted);
  SweepResults done{.results = std::vector<double>(count * results)};
  const auto chunk = static_cast<size_t>(solver->status().chunk);
  for (size_t first = 0; first < count && !should_stop(); first += chunk) {
    const size_t size = std::min(chunk, count - first);
    solver->solve(inputs.subspan(first * width, size * width),
                  std::span(statuses).subspan(first, size),
                  std::span(done.results).subspan(first * results, size * results));
  }
  for (const Status status : statuses) done.statuses.emplace_back(name_of(status));
  done.notes = solver->status().notes;
  return done;
}

plugin::SparseRows Host::linearize(const std::optional<std::vector<Index>>& equations) {
  plugin::SparseRows rows;
  work([&](const Monitor& /*monitor*/) {
    State state = session_.model().state();
    if (equations) {
      std::ranges::fill(state.included, 0);
      for (const Index equation : *equations) state.included.at(equation) = 1;
    }
    for (const Inequality& inequality : session_.model().system().inequalities)
      state.included[inequality.equation] = 0;
    rows = session_.solver().linearize(state);
  });
  return rows;
}

}  // namespace qrcuda::python
