#include "plugin/host/sweep.hpp"

#include <algorithm>

#include "plugin/boundary.hpp"
#include "plugin/report_record.hpp"

namespace qrcuda::plugin {
namespace {

class PluginSweep : public Sweep {
 public:
  PluginSweep(Solver& solver, State state, SweepControls controls)
      : table_(solver.table()), controls_(std::move(controls)) {
    const RequestRecord base(state, controls_.base);
    const qrcuda_sweep_request request{sizeof request,
                                       base.get(),
                                       count_of(controls_.inputs),
                                       count_of(controls_.outputs),
                                       controls_.inputs.data(),
                                       controls_.outputs.data(),
                                       controls_.wants_sensitivities ? 1 : 0,
                                       controls_.local_rank,
                                       controls_.scenario_count,
                                       controls_.local_ranks};
    checked(
        [&](auto* why) { return table_.begin_sweep(solver.handle(), &request, &handle_, why); });
  }
  PluginSweep(const PluginSweep&) = delete;
  PluginSweep& operator=(const PluginSweep&) = delete;
  ~PluginSweep() override { table_.end_sweep(handle_); }

  void solve(std::span<const double> inputs, std::span<qrcuda::Status> statuses,
             std::span<Route> routes, std::span<double> results) override {
    const size_t count = statuses.size();
    const size_t values = controls_.outputs.size();
    const size_t slopes = controls_.result_count() - values;
    numbers_.resize(count);
    records_.assign(count, route_record({}));
    outputs_.resize(slopes > 0 ? count * values : 0);
    slopes_.resize(count * slopes);
    const qrcuda_scenarios scenarios{sizeof scenarios,
                                     count_of(numbers_),
                                     inputs.data(),
                                     numbers_.data(),
                                     slopes > 0 ? outputs_.data() : results.data(),
                                     slopes_.data(),
                                     records_.data()};
    checked([&](auto* why) { return table_.solve_scenarios(handle_, &scenarios, why); });
    std::ranges::transform(numbers_, statuses.begin(),
                           [](int32_t own) { return read_status(own); });
    std::ranges::transform(records_, routes.begin(),
                           [](qrcuda_route own) { return read_route(own); });
    auto next = results.begin();
    for (size_t k = 0; k < count && slopes > 0; ++k) {
      next = std::copy_n(outputs_.data() + k * values, values, next);
      next = std::copy_n(slopes_.data() + k * slopes, slopes, next);
    }
  }

  Status status() override {
    const qrcuda_sweep_state& now = state();
    Status status{std::max(now.chunk, 1), now.on_gpu != 0, now.solved_alone,
                  texts_of(now.notes, now.note_count)};
    if (!has_member(now, &qrcuda_sweep_state::lacks_base)) return status;
    status.lacks_base = now.lacks_base != 0;
    status.work = {now.factorizations, now.residual_passes, now.device_bytes};
    for (const qrcuda_phase& phase : array_of(now.phases, now.phase_count, "the phases"))
      status.work.seconds[text_of(phase.name)] = phase.seconds;
    return status;
  }

  std::span<const double> latest_start() override {
    const qrcuda_sweep_state& now = state();
    return {now.start, now.start_count};
  }

  void add_start(std::span<const double> start) override {
    checked([&](auto* why) { return table_.add_start(handle_, start.data(), start.size(), why); });
  }

 private:
  const qrcuda_sweep_state& state() {
    return sized(table_.sweep_state(handle_), "the sweep's state");
  }

  const qrcuda_plugin& table_;
  SweepControls controls_;
  qrcuda_sweep* handle_ = nullptr;
  // For each chunk in turn.
  std::vector<int32_t> numbers_;
  std::vector<qrcuda_route> records_;
  std::vector<double> outputs_, slopes_;
};

bool can_sweep(const qrcuda_plugin& table) {
  return table.begin_sweep != nullptr && table.solve_scenarios != nullptr &&
         table.sweep_state != nullptr && table.add_start != nullptr && table.end_sweep != nullptr;
}

class SingleSolves : public Sweep {
 public:
  SingleSolves(Solver& solver, SolveOne solve, State state, SweepControls controls)
      : solver_(solver),
        solve_(std::move(solve)),
        state_(std::move(state)),
        solution_(state_.value),
        controls_(std::move(controls)) {
    if (controls_.wants_sensitivities && !can_sweep(solver.table()))
      throw InputError("this solver gives no sensitivities");
    controls_.base.monitor.on_progress = nullptr;
    controls_.scenario_count = 1;
    status_.is_chained = controls_.is_chained;
  }

  void solve(std::span<const double> inputs, std::span<qrcuda::Status> statuses,
             std::span<Route> routes, std::span<double> results) override {
    const size_t width = controls_.inputs.size(), count = controls_.result_count();
    for (size_t k = 0; k < statuses.size(); ++k)
      solve_one(inputs.subspan(k * width, width), statuses[k], routes[k],
                results.subspan(k * count, count));
  }

  Status status() override { return status_; }
  std::span<const double> latest_start() override { return {}; }
  void add_start(std::span<const double> /*start*/) override {}

 private:
  void solve_one(std::span<const double> inputs, qrcuda::Status& status, Route& route,
                 std::span<double> results) {
    state_.value = solution_;
    for (size_t k = 0; k < inputs.size(); ++k) state_.value[controls_.inputs[k]] = inputs[k];
    const Report report = solve_(state_, controls_.base);
    status = report.status;
    route = status == qrcuda::Status::Converged ? report.route : Route{};
    ++status_.solved_alone;
    status_.work += work_of(report);
    status_.is_on_gpu = report.uses_cuda;
    std::ranges::fill(results, not_a_number);
    if (status != qrcuda::Status::Converged) return;
    if (controls_.is_chained) solution_ = state_.value;
    std::ranges::transform(controls_.outputs, results.begin(),
                           [&](Index v) { return state_.value[v]; });
    if (!controls_.wants_sensitivities) return;
    // A sweep of this one scenario starts at its root, and so only adds the slopes.
    PluginSweep slopes(solver_, state_, controls_);
    Route unused;
    slopes.solve(inputs, {&status, 1}, {&unused, 1}, results);
    for (std::string& note : slopes.status().notes) {
      if (std::ranges::count(status_.notes, note) == 0) status_.notes.push_back(std::move(note));
    }
  }

  Solver& solver_;
  SolveOne solve_;
  State state_;
  std::vector<double> solution_;
  SweepControls controls_;
  Status status_{.chunk = 16};
};

}  // namespace

std::unique_ptr<Sweep> begin_sweep(Solver& solver, State state, SweepControls controls) {
  if (controls.is_chained || !can_sweep(solver.table()))
    return begin_single_solves(solver, std::move(state), std::move(controls));
  return std::make_unique<PluginSweep>(solver, std::move(state), std::move(controls));
}

std::unique_ptr<Sweep> begin_single_solves(Solver& solver, State state, SweepControls controls,
                                           SolveOne solve) {
  if (!solve)
    solve = [&solver](State& at, const Controls& given) { return solver.solve(at, given); };
  return std::make_unique<SingleSolves>(solver, std::move(solve), std::move(state),
                                        std::move(controls));
}

}  // namespace qrcuda::plugin
