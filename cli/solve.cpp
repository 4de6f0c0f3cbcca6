#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "cli/terminal.hpp"
#include "session/session.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace qrcuda::cli {
namespace {
namespace fs = std::filesystem;

// A model with more shows its values only on request.
constexpr Index most_values_unasked = 50;

Session::Pairs split_pairs(const std::vector<std::string>& phrases, std::string_view flag) {
  Session::Pairs pairs;
  for (const std::string_view phrase : phrases) {
    const size_t sign = phrase.find('=');
    if (sign == std::string_view::npos) {
      throw InputError(fmt::format("{} needs NAME=VALUE, not {:?}", flag, phrase));
    }
    pairs.emplace_back(trimmed(phrase.substr(0, sign)), trimmed(phrase.substr(sign + 1)));
  }
  return pairs;
}

// Before the solve, so that a slip costs no work.
void check_target(const fs::path& target, std::initializer_list<std::string_view> extensions) {
  if (target.empty()) return;
  if (std::ranges::count(extensions, target.extension().string()) == 0) {
    throw InputError({target.string()},
                     fmt::format("expected a {} file", fmt::join(extensions, " or ")));
  }
  if (target.has_parent_path() && !fs::is_directory(target.parent_path())) {
    throw InputError({target.string()}, "cannot write: there is no such folder");
  }
}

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
  } else {
    // CSV has no place for a status, so its values would pass for a solution.
    report.notes.push_back(output.string() + " was not written, as there is no solution.");
  }
}

std::string results_text(Model& model, const Report& report, const Arguments& arguments) {
  if (!arguments.prints.empty()) {
    return (report.status == Status::Converged ? "\n" : "\nLast point, not a solution:\n") +
           value_table(requested_values(model, arguments));
  }
  if (report.status != Status::Converged || !arguments.output.empty()) return "";
  if (model.system().variable_count > most_values_unasked) {
    return "\nFor values, add --print NAME (* is a wildcard) or --output FILE.csv.\n";
  }
  return '\n' + value_table(model.values("*"));
}

// A model after its steps.
struct Run {
  Run(const Arguments& arguments, bool diagnose)
      : session(open_model(arguments.file, arguments.model)) {
    Session::Request request{arguments.steps, split_pairs(arguments.assignments, "--set"),
                             split_pairs(arguments.options, "--option")};
    requested_values(session.model(), arguments);  // A misspelt name is refused now.
    seconds.read = clock.seconds();
    Terminal terminal;
    request.monitor = terminal.monitor();
    request.diagnose = diagnose;
    report = session.run(request);
    seconds.total = clock.seconds();
  }

  std::string json(const Arguments& arguments) {
    return to_json(report, requested_values(session.model(), arguments), seconds);
  }
  void add_warnings() {
    for (const std::string& warning : session.model().warnings()) report.notes.push_back(warning);
  }
  [[noreturn]] void end() const {
    exit_now(report.status == Status::Converged || report.status == Status::NoSolve
                 ? exit_solved
                 : exit_not_solved);
  }

  Stopwatch clock;
  Session session;
  Report report;
  OuterSeconds seconds;
};

}  // namespace

int solve(const Arguments& arguments) {
  check_target(arguments.output, {".csv", ".json"});
  Run run(arguments, false);
  Model& model = run.session.model();
  if (!arguments.output.empty()) write_output(arguments.output, model, run.report, run.seconds);
  const std::string results = arguments.json ? "" : results_text(model, run.report, arguments);
  run.add_warnings();
  print(arguments.json ? run.json(arguments) : summary(run.report, run.seconds) + results);
  for (const std::string& message : messages(run.report)) print_message(message);
  run.end();
}

int diagnose(const Arguments& arguments) {
  check_target(arguments.plot, {".svg"});
  Run run(arguments, true);
  if (!arguments.plot.empty() && run.report.picture.empty()) {
    run.report.notes.push_back(arguments.plot + " was not written, as no system was analysed.");
  } else if (!arguments.plot.empty()) {
    write_file(arguments.plot, run.report.picture);
  }
  run.add_warnings();
  print(arguments.json ? run.json(arguments)
                       : fmt::format("{}\n{}\n", summary(run.report, run.seconds),
                                     fmt::join(messages(run.report), "\n")));
  run.end();
}

}  // namespace qrcuda::cli
