#include <fmt/core.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "hosts/cli/run.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/studies/design.hpp"
#include "hosts/studies/fit.hpp"
#include "hosts/studies/structure.hpp"
#include "hosts/sweep/replacing.hpp"

namespace qrcuda::cli {
namespace {

// A study's outcome, which goes where the arguments say.
struct Outcome {
  const Report& report;
  std::string headline;
  FunctionRef<std::string()> text, csv;
  FunctionRef<std::string(std::span<const std::string> notes)> json;
};

// Only a study that has succeeded writes files, so a failure replaces no result.
int conclude(const Outcome& outcome, const Arguments& arguments, Run& run,
             std::vector<std::string> notes = {}) {
  run.terminal.clear_line();
  const bool has_succeeded = outcome.report.status == Status::Converged;
  std::ranges::move(run.warnings(), std::back_inserter(notes));
  const auto say = [&](const std::string& note) { notes.push_back(note); };
  for (const std::string& file : {arguments.output, arguments.plot, arguments.save}) {
    if (!file.empty() && !has_succeeded) say(file + " was not written, as there is no result.");
  }
  if (has_succeeded && !arguments.save.empty()) run.save_case();
  if (has_succeeded && !arguments.output.empty()) {
    sweep::write_results(arguments.output,
                         arguments.output.ends_with(".csv") ? outcome.csv() : outcome.json(notes),
                         say);
  }
  print(arguments.json ? outcome.json(notes)
                       : fmt::format("{}{}, in {}\n", outcome.text(), outcome.headline,
                                     duration(run.clock.seconds())));
  for (const std::string& message : messages(outcome.report)) print_message(message);
  for (const std::string& note : notes) print_message("Note: " + note);
  return has_succeeded ? exit_solved : exit_not_solved;
}

// Steps that end in an optimisation's degrees of freedom have done their part.
bool has_start(Run& run) {
  const Status status = run.report.status;
  if (depends_on_values(status)) run.session.restore_start();
  return status != Status::MethodFailed && status != Status::Interrupted &&
         run.session.model().unsupported().empty();
}

studies::Goal goal_in(Model& model, const Arguments& arguments) {
  studies::Goal goal = studies::goal_of(model, arguments.minimized + arguments.maximized,
                                        !arguments.maximized.empty());
  goal.decisions = studies::read_ranges(model, arguments.ranges, true);
  goal.limits = studies::read_limits(model, arguments.limits, true);
  return goal;
}

int optimize_opened(const Arguments& arguments, Run& run, const studies::BestStructure& structure) {
  run.run_steps(false);
  if (!has_start(run)) {
    run.refuse("There is no optimum, as the model is ", arguments.json);
    return exit_not_solved;
  }
  Model& model = run.session.model();
  studies::Goal goal = goal_in(model, arguments);
  goal.structures = structure.count;
  const studies::BestDesign design(run.session, run.request.controls, std::move(goal));
  const bool shows_all = arguments.prints.empty() && arguments.ranges.empty() &&
                         model.system().variable_count <= most_values_unasked;
  const std::vector<NamedValue> shown =
      shows_all || (arguments.output.ends_with(".json") && arguments.prints.empty())
          ? model.values("*")
          : requested_values(model, arguments);
  return conclude({design.report(), design.headline(), [&] { return design.text(shown); },
                   [&] { return to_csv(model.values("*")); },
                   [&](std::span<const std::string> notes) { return design.json(shown, notes); }},
                  arguments, run, structure.report.notes);
}

}  // namespace

int fit_model(const Arguments& arguments) {
  check_target(arguments.output, {".csv", ".json"});
  check_target(arguments.plot, {".svg"});
  refuse_to_replace_cases(arguments);
  Run run(arguments);
  refuse_several_roots(run.request.controls.settings);
  const std::string content = read_file(arguments.cases);
  run.run_steps(false);
  // Each experiment has its own inputs, so the model's need have no solution.
  if (depends_on_values(run.report.status)) {
    run.session.restore_start();
  } else if (!run.has_base_case()) {
    run.refuse("There is no fit, as the model is ", arguments.json);
    return exit_not_solved;
  }
  Model& model = run.session.model();
  sweep::CaseTable experiments = sweep::read_experiments(model, arguments.cases, content);
  studies::add_deviations(model, arguments.deviations, experiments);
  const studies::Fit fit(run.session, run.request.controls,
                         studies::read_ranges(model, arguments.estimates, true),
                         std::move(experiments));
  const bool has_converged = fit.report().status == Status::Converged;
  if (!arguments.plot.empty() && has_converged)
    write_file(arguments.plot, chart::to_svg(fit.figure()));
  const std::vector<NamedValue> shown =
      has_converged ? requested_values(model, arguments) : std::vector<NamedValue>{};
  return conclude({fit.report(), fit.headline(),
                   [&] { return fit.text() + (shown.empty() ? "" : value_table(shown) + '\n'); },
                   [&] { return fit.csv(arguments.units == "model"); },
                   [&](std::span<const std::string> notes) { return fit.json(shown, notes); }},
                  arguments, run);
}

int optimize_model(const Arguments& given) {
  check_target(given.output, {".csv", ".json"});
  Arguments arguments = given;
  const std::array objective{arguments.minimized + arguments.maximized};
  std::optional<Run> run(std::in_place, arguments, objective);
  refuse_several_roots(run->request.controls.settings);
  const std::vector<std::string> constants =
      studies::take_constants(run->session.model(), arguments.ranges);
  if (constants.empty()) return optimize_opened(arguments, *run, {});
  run->request.controls.monitor.should_stop = run->terminal.monitor().should_stop;
  const studies::BestStructure best =
      studies::find_best_structure(run->session, run->request, constants,
                                   [&](Model& model) { return goal_in(model, arguments); });
  if (best.constants.empty()) {
    run->report = best.report;
    run->refuse("There is no optimum, as the search among the structures is ", arguments.json);
    return exit_not_solved;
  }
  for (const auto& [name, value] : best.constants) {
    arguments.assignments.push_back(name + '=' + value);
    arguments.prints.push_back(name);
  }
  const Stopwatch clock = run->clock;
  run.emplace(arguments, objective).clock = clock;
  return optimize_opened(arguments, *run, best);
}

}  // namespace qrcuda::cli
