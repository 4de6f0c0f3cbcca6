#include "solver/parametric/tracing.hpp"

#include <fmt/core.h>

#include "core/support/stop_scope.hpp"
#include "core/support/text.hpp"
#include "solver/continuation/line.hpp"
#include "solver/newton/workspace.hpp"

namespace qrcuda::parametric {
namespace {

using continuation::End;

class Tracer {
 public:
  Tracer(const Study& study, const Names& names, Solver& solver, Tracing& tracing)
      : study_(study),
        request_(study.request),
        batch_(study.downstream.batch),
        solver_(solver),
        wording_(study.system, names),
        work_(study.system, request_.state, study.analysis.incidence, request_.options,
              request_.monitor),
        tracing_(tracing) {}

  void run(const Range& range) && {
    const StopScope::Test should_stop = [&] { return work_.stop_reason().has_value(); };
    const StopScope scope(&should_stop);
    const std::vector<double> own_start =
        continuation::gather_point(batch_, *solver_.last_solution().own_start);
    continuation::Line line(batch_, study_.box, solver_.cpu(), own_start, should_stop);
    line.linear.threads = work_.threads;
    add(request_.state.value, Status::Converged, false);
    const auto visit = [&](const continuation::Vector& y, bool is_fold) {
      const std::vector<double> values = study_.values_at(line.point_at(y));
      is_fold ? add(values, Status::Converged, true) : confirm(values);
    };
    const continuation::Path path = line.follow(work_.point_of(batch_), {&range.to, 1},
                                                {.starts_trivial = tracing_.report.route.is_trivial,
                                                 .lowest = 0,
                                                 .spacing = 1.0 / (range.least_points - 1),
                                                 .visit = visit});
    if (const std::optional<Status> reason = work_.stop_reason()) {
      tracing_.report.status = *reason;
      tracing_.report.diagnosis = {
          {std::string(name_of(*reason)), "The curve was not traced to its end."}};
    } else {
      note_left_out(path);
      note_ending(path, range);
    }
  }

 private:
  void add(std::span<const double> values, Status status, bool is_fold) {
    tracing_.inputs.push_back(values[request_.inputs[0]]);
    tracing_.statuses.push_back(status);
    tracing_.is_fold.push_back(is_fold ? 1 : 0);
    for (const Index v : request_.outputs)
      tracing_.outputs.push_back(status == Status::Converged ? values[v] : not_a_number);
  }

  // Each point gets the verdict of a single solve. One that fails it is left out.
  void confirm(const std::vector<double>& values) {
    State state = request_.state;
    state.value = values;
    Options options = request_.options;
    options.effort = 0;
    options.explains = false;
    const Report report = solver_.search(state, options, {request_.monitor.should_stop}).report;
    is_last_left_out_ = false;
    if (continuation::has_stayed(report, values, state.value, state))
      return add(state.value, report.status, false);
    const bool is_violated =
        report.status == Status::Converged ||
        (!report.diagnosis.empty() && report.diagnosis[0].kind == "violated_inequality");
    if (is_violated && !study_.downstream.checked.empty())
      return add(values, Status::Infeasible, false);
    left_out_.push_back(values[request_.inputs[0]]);
    is_last_left_out_ = true;
  }

  // The very end of a curve, as on a bound, is seldom a root, and has a note of its own.
  void note_left_out(const continuation::Path& path) {
    if (is_last_left_out_ && !path.has_arrived()) left_out_.pop_back();
    if (left_out_.empty()) return;
    const Index input = request_.inputs[0];
    tracing_.report.notes.push_back(
        fmt::format("The verdict could not confirm {} of the curve, from {} = {} on. The rows "
                    "leave such points out.",
                    counted(left_out_.size(), "point"), wording_.variable(input),
                    wording_.quantity(input, left_out_.front())));
  }

  void note_ending(const continuation::Path& path, const Range& range) {
    std::vector<std::string>& notes = tracing_.report.notes;
    if (path.branch_points > 0)
      notes.push_back(fmt::format("Another curve crosses this one at {}.",
                                  counted(path.branch_points, "branch point")));
    if (path.has_arrived()) return;
    const std::string place =
        describe(path.end, batch_, {&range.from, 1}, {&range.to, 1}, wording_);
    notes.push_back(fmt::format(
        "The curve {} {}.", path.end.kind == End::Returned ? "comes back to" : "ends at", place));
  }

  const Study& study_;
  const Request& request_;
  const Batch& batch_;
  Solver& solver_;
  const diagnosis::Wording wording_;
  const Workspace work_;
  Tracing& tracing_;
  std::vector<double> left_out_;  // The input at each such point.
  bool is_last_left_out_ = false;
};

}  // namespace

Tracing trace(const System& system, const Names& names, Solver& solver, Request request,
              Range range) {
  request.options.roots = 1;
  request.options.backend = BackendChoice::Cpu;
  request.state.value[request.inputs[0]] = range.from;
  Study study(system, std::move(request));
  if (study.downstream.batch.free_size() == 0)
    throw InputError(
        fmt::format("no unknown depends on {}", names.variable(study.request.inputs[0])));
  Tracing tracing{solver.solve(study.request.state, study.request.options,
                               {study.request.monitor.should_stop})};
  if (tracing.report.status == Status::Converged) Tracer(study, names, solver, tracing).run(range);
  return tracing;
}

}  // namespace qrcuda::parametric
