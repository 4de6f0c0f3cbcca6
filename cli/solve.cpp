#include <fmt/core.h>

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
void check_output(const fs::path& output) {
  if (output.extension() != ".csv" && output.extension() != ".json") {
    throw InputError({output.string()}, "--output needs a .csv or .json file");
  }
  if (output.has_parent_path() && !fs::is_directory(output.parent_path())) {
    throw InputError({output.string()}, "cannot write: there is no such folder");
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

}  // namespace

int solve(const Arguments& arguments) {
  const Stopwatch clock;
  if (!arguments.output.empty()) check_output(arguments.output);
  Session::Request request{arguments.steps, split_pairs(arguments.assignments, "--set"),
                           split_pairs(arguments.options, "--option")};
  Session session(open_model(arguments.file, arguments.model));
  Model& model = session.model();
  requested_values(model, arguments);  // A misspelt name is refused now.
  OuterSeconds seconds{.read = clock.seconds()};

  Terminal terminal;
  request.monitor = terminal.monitor();
  Report report = session.run(request);
  terminal.clear_line();
  seconds.total = clock.seconds();

  if (!arguments.output.empty()) write_output(arguments.output, model, report, seconds);
  const std::string results = arguments.json ? "" : results_text(model, report, arguments);
  for (const std::string& warning : model.warnings()) report.notes.push_back(warning);
  print(arguments.json ? to_json(report, requested_values(model, arguments), seconds)
                       : summary(report, seconds) + results);
  for (const std::string& message : messages(report)) print_message(message);
  exit_now(report.status == Status::Converged || report.status == Status::NoSolve
               ? exit_solved
               : exit_not_solved);
}

}  // namespace qrcuda::cli
