#include "hosts/python/native/host.hpp"

#include <algorithm>

#include "core/support/stopwatch.hpp"
#include "hosts/python/native/pyomo_model.hpp"
#include "hosts/sweep/rounds.hpp"
#include "hosts/sweep/structures.hpp"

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
  ++mailbox_->epoch;
  return session_;
}

void Host::work(FunctionRef<void(const Monitor&)> action, Duration expected) {
  session();
  const std::unique_ptr<bool, void (*)(bool*)> idle(&is_busy_, [](bool* flag) { *flag = false; });
  is_busy_ = true;
  run_interruptibly(action, *mailbox_, expected);
}

Outcome Host::run_now(const Session::Request& request) {
  const Stopwatch clock;
  Report report = session_.run(request);
  for (std::string& warning : session_.model().warnings())
    report.notes.push_back(std::move(warning));
  return {std::move(report), {.total = clock.seconds()}};
}

Outcome Host::run(const std::string& steps, plugin::Settings settings) {
  Outcome outcome;
  const auto run_steps = [&](const Monitor& monitor) {
    outcome = run_now({.steps = steps, .controls = {std::move(settings), monitor}});
    if (outcome.report.status == Status::Interrupted) session_.restore_start();
  };
  const bool calls_back = mailbox_->has_senders || dynamic_cast<PyomoModel*>(&model()) != nullptr;
  work(run_steps, steps == last_steps_ && !calls_back ? last_duration_ : Duration::Long);
  last_steps_ = steps;
  last_duration_ = duration_of(outcome.seconds.total);
  return outcome;
}

Outcome Host::take_changes(Host& other) {
  Outcome outcome;
  other.work([&](const Monitor& monitor) {
    const SavedCase changes = other.session_.changes({{}, monitor});
    outcome = run_now({.steps = ";", .controls = {{}, monitor}, .saved = &changes});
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

// The action is left out if no values of the inputs could help.
Outcome Host::from_base_case(plugin::Settings settings,
                             FunctionRef<void(const plugin::Controls&)> action) {
  refuse_several_roots(settings);
  Outcome base;
  work([&](const Monitor& monitor) {
    Undo undo(session_.model());
    const plugin::Controls controls{std::move(settings), monitor};
    base = run_now({.steps = "SOLVE", .controls = controls});
    if (const Status status = base.report.status; status != Status::Converged) {
      if (!depends_on_values(status)) return;
      undo.now();
    }
    action(controls);
  });
  return base;
}

std::pair<Outcome, std::optional<sweep::Summary>> Host::sweep(plugin::SweepControls controls,
                                                              const sweep::Columns& columns,
                                                              const sweep::Cases& cases,
                                                              sweep::ChunkSink& sink) {
  std::optional<sweep::Summary> summary;
  Outcome base =
      from_base_case(std::move(controls.base.settings), [&](const plugin::Controls& given) {
        controls.base = session_.completed(given);
        controls.scenario_count = cases.count();
        summary.emplace().notes = session_.review(given, cases.ranges());
        sweep::run_rounds({cases, controls.result_count(), 0, given.monitor.should_stop},
                          *sweep::begin_sweep(session_, columns, controls),
                          *sweep::make_single_process(), sink, *summary);
      });
  return {std::move(base), std::move(summary)};
}

std::pair<Outcome, Tracing> Host::follow(plugin::Settings settings,
                                         const plugin::Following& following) {
  std::optional<Tracing> tracing;
  Outcome base = from_base_case(std::move(settings), [&](const plugin::Controls& controls) {
    tracing = session_.follow(controls, following);
  });
  if (!tracing) return {std::move(base), {}};
  return {Outcome{tracing->report}, std::move(*tracing)};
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
