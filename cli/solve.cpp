#include <fmt/format.h>

#include "cli/run.hpp"
#include "session/chart/profile.hpp"
#include "session/summary.hpp"
#include "support/file.hpp"

namespace qrcuda::cli {
namespace {
namespace fs = std::filesystem;

std::vector<NamedValue> requested_values(Model& model, const Arguments& arguments) {
  std::vector<NamedValue> values;
  for (const std::string& pattern : arguments.prints) {
    for (NamedValue& value : model.values(pattern)) values.push_back(std::move(value));
  }
  return values;
}

void write_output(const fs::path& output, Model& model, Report& report, OuterSeconds seconds) {
  if (output.extension() == ".json") {
    write_file(output, to_json(report, model.values("*"), seconds));
  } else if (report.status == Status::Converged) {
    write_file(output, to_csv(model.values("*")));
    if (report.is_stale)
      report.notes.push_back(output.string() + " has values that were changed after the solve.");
  } else {
    // CSV has no place for a status, so its values would pass for a solution.
    report.notes.push_back(output.string() + " was not written, as there is no solution.");
  }
}

void write_profile(const fs::path& plot, std::span<const NamedValue> values, Report& report) {
  if (report.status == Status::Converged && !report.is_stale)
    return write_file(plot, chart::to_svg(chart::profile_of(values)));
  report.notes.push_back(plot.string() + " was not written, as there is no solution.");
}

std::string tables(const std::vector<NamedValue>& values, const Report& report) {
  std::string text;
  for (size_t k = 0; k < report.roots.size(); ++k)
    text += fmt::format("Root {}:\n{}\n", k + 1, value_table(at_root(values, report.roots[k])));
  if (!text.empty() || values.empty()) return text;
  if (report.status == Status::Converged && !report.is_stale) return value_table(values) + '\n';
  return "\nLast point, not a solution:\n" + value_table(values);
}

std::string results_text(Model& model, const Report& report, const Arguments& arguments) {
  if (!arguments.prints.empty()) return tables(requested_values(model, arguments), report);
  if (report.status != Status::Converged || !arguments.output.empty()) return "";
  if (model.system().variable_count <= most_values_unasked)
    return tables(model.values("*"), report);
  return arguments.save.empty()
             ? "For values, add --print NAME (* is a wildcard) or --output FILE.csv.\n"
             : "";
}

// The answer comes first. Without a solution, that is the news.
std::string text_of(Run& run, const Arguments& arguments) {
  const std::string results = results_text(run.session.model(), run.report, arguments);
  const std::string counts =
      (arguments.is_verbose ? summary : brief_summary)(run.report, run.seconds);
  return run.report.status == Status::Converged && !run.report.is_stale ? results + counts
                                                                        : counts + results;
}

std::string json_of(Run& run, const Arguments& arguments) {
  return to_json(run.report, requested_values(run.session.model(), arguments), run.seconds);
}

[[noreturn]] void end(const Report& report) {
  exit_now(report.status == Status::Converged || report.status == Status::NoSolve
               ? exit_solved
               : exit_not_solved);
}

}  // namespace

int solve(const Arguments& arguments) {
  check_target(arguments.output, {".csv", ".json"});
  check_target(arguments.plot, {".svg"});
  Run run(arguments);
  Model& model = run.session.model();
  // Names that make no profile are refused now, not after the solve.
  if (!arguments.plot.empty()) chart::profile_of(requested_values(model, arguments));
  run.run_steps();
  if (!arguments.plot.empty())
    write_profile(arguments.plot, requested_values(model, arguments), run.report);
  if (!arguments.output.empty()) write_output(arguments.output, model, run.report, run.seconds);
  run.add_warnings();
  print(arguments.json ? json_of(run, arguments) : text_of(run, arguments));
  for (const std::string& message : messages(run.report)) print_message(message);
  end(run.report);
}

int diagnose(const Arguments& arguments) {
  check_target(arguments.plot, {".svg"});
  Run run(arguments);
  run.request.controls.diagnose = true;
  run.run_steps();
  if (!arguments.plot.empty() && run.report.picture.empty()) {
    run.report.notes.push_back(arguments.plot + " was not written, as no system was analysed.");
  } else if (!arguments.plot.empty()) {
    write_file(arguments.plot, run.report.picture);
  }
  const std::string results = arguments.json || arguments.prints.empty()
                                  ? ""
                                  : results_text(run.session.model(), run.report, arguments);
  run.add_warnings();
  print(arguments.json ? json_of(run, arguments)
                       : fmt::format("{}\n{}\n{}", summary(run.report, run.seconds),
                                     fmt::join(messages(run.report), "\n"), results));
  end(run.report);
}

}  // namespace qrcuda::cli
