#include <fmt/format.h>

#include "core/support/file.hpp"
#include "hosts/cli/run.hpp"
#include "hosts/session/profile.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/sweep/replacing.hpp"

namespace qrcuda::cli {
namespace {
namespace fs = std::filesystem;

// CSV has no place for a status, so a failure's values would pass for a solution. JSON has, but a
// failure must not replace a solution.
void write_output(const fs::path& output, Model& model, Report& report, OuterSeconds seconds) {
  const bool is_json = output.extension() == ".json";
  const bool has_failed = !is_solution(report) && report.status != Status::NoSolve;
  const auto say = [&](const std::string& note) { report.notes.push_back(note); };
  if (is_json ? has_failed && sweep::has_results(output) : !is_solution(report)) {
    return say(output.string() + " was not written, as there is no solution." +
               (sweep::has_results(output) ? " It is still of an earlier run." : ""));
  }
  if (!is_solution(report)) sweep::keep_previous(output, say);
  const std::vector<NamedValue> values = model.values("*");
  sweep::write_results(output, is_json ? to_json(report, values, seconds) : to_csv(values), say);
}

void write_profile(const fs::path& plot, std::span<const NamedValue> values, Report& report) {
  if (is_solution(report)) return write_file(plot, chart::to_svg(chart::profile_of(values)));
  report.notes.push_back(plot.string() + " was not written, as there is no solution.");
}

std::string tables(const std::vector<NamedValue>& values, const Report& report) {
  std::string text;
  for (size_t k = 0; k < report.roots.size(); ++k)
    text += fmt::format("Root {}:\n{}\n", k + 1, value_table(at_root(values, report.roots[k])));
  if (!text.empty() || values.empty()) return text;
  if (is_solution(report)) return value_table(values) + '\n';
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
  return is_solution(run.report) ? results + counts : counts + results;
}

std::string json_of(Run& run, const Arguments& arguments) {
  return to_json(run.report, requested_values(run.session.model(), arguments), run.seconds);
}

[[noreturn]] void end(const Report& report) {
  exit_now(is_solution(report) || report.status == Status::NoSolve ? exit_solved : exit_not_solved);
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
