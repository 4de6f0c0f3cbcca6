#include <fmt/format.h>

#include "cli/run.hpp"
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

std::string tables(const std::vector<NamedValue>& values, const Report& report) {
  std::string text;
  for (size_t k = 0; k < report.roots.size(); ++k)
    text += fmt::format("\nRoot {}:\n{}", k + 1, value_table(at_root(values, report.roots[k])));
  if (!text.empty()) return text;
  return (report.status == Status::Converged ? "\n" : "\nLast point, not a solution:\n") +
         value_table(values);
}

std::string results_text(Model& model, const Report& report, const Arguments& arguments) {
  if (!arguments.prints.empty()) return tables(requested_values(model, arguments), report);
  if (report.status != Status::Converged || !arguments.output.empty()) return "";
  if (model.system().variable_count > most_values_unasked) {
    return "\nFor values, add --print NAME (* is a wildcard) or --output FILE.csv.\n";
  }
  return tables(model.values("*"), report);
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
  Run run(arguments);
  run.run_steps();
  Model& model = run.session.model();
  if (!arguments.output.empty()) write_output(arguments.output, model, run.report, run.seconds);
  const std::string results = arguments.json ? "" : results_text(model, run.report, arguments);
  run.add_warnings();
  print(arguments.json ? json_of(run, arguments) : summary(run.report, run.seconds) + results);
  for (const std::string& message : messages(run.report)) print_message(message);
  end(run.report);
}

int diagnose(const Arguments& arguments) {
  check_target(arguments.plot, {".svg"});
  Run run(arguments);
  run.request.orders.diagnose = true;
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
